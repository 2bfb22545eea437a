"""The groundedness check on its own, for an answer that was written anywhere."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from typing_extensions import TypedDict

from selfrag.errors import InputError, UnreadableReply
from selfrag.metadata import document_passage
from selfrag.options import Options
from selfrag.records import Level, Passage, TraceStep, checked_question
from selfrag.roles import GroundednessGrader, Inquiry, Sentence
from selfrag.text.clean import normalise
from selfrag.units import passage_from, units_of, with_units
from selfrag.verify import CheckedSentence, check_sentences, failed
from selfrag.verify.framing import claim_of
from selfrag.verify.marks import as_plain_marks, lookalikes_in, split_marks
from selfrag.verify.shelf import Shelf

MAX_ANSWER_CHARACTERS = 50_000
MAX_PASSAGES_CHARACTERS = 2_000_000
SENTENCES_A_CALL = 10


class CheckedClaim(TypedDict):
    text: str
    support: Level
    citations: list[int]  # passages, from 1
    quotes: list[str]
    reason: str


class Checked(TypedDict):
    grounded: bool
    claims: list[CheckedClaim]
    notes: list[str]


class _Statement(NamedTuple):
    """A sentence, row or code block of the answer."""

    written: str  # "Sure! Leave is paid [2]."
    claim: str  # "Leave is paid."
    marks: list[int]  # [2]


def check_answer(
    grader: GroundednessGrader,
    options: Options,
    answer: Any,
    passages: Any,
    question: Any,
    on_step: Callable[[TraceStep], None] = lambda _: None,
) -> Checked:
    """An exception from `on_step`, which is called before each few sentences, stops the work."""
    texts = _checked_texts(answer, passages)
    asked = checked_question(question) if question else ""
    inquiry = Inquiry(asked, asked, options=options)
    shelf = Shelf([_parsed(number, passage) for number, passage in enumerate(passages, 1)])
    statements = _statements(normalise(answer), " ".join(lookalikes_in("\n".join(texts))))

    claims: list[CheckedClaim] = []
    for start in range(0, len(statements), SENTENCES_A_CALL):
        on_step({"node": "check", "round": 1, "decision": "checking", "reason": f"sentence {start + 1}", "ms": 0.0})
        batch = statements[start : start + SENTENCES_A_CALL]
        sentences: list[Sentence] = [
            {"text": each.claim, "cites": shelf.most_like(each.claim, each.marks)} for each in batch
        ]
        try:
            verdicts = check_sentences(grader, inquiry, sentences, shelf.pieces)
        except UnreadableReply as error:
            verdicts = [failed(sentence, f"unreadable verdict: {error}") for sentence in sentences]
        claims += [_reported(statement, verdict, shelf) for statement, verdict in zip(batch, verdicts, strict=True)]
    grounded = all(claim["support"] == "full" for claim in claims)
    return {"grounded": grounded, "claims": claims, "notes": list(dict.fromkeys(inquiry.notes))}


def _checked_texts(answer: Any, passages: Any) -> list[str]:
    """The passages' texts. It raises InputError unless they and the answer are text, and not too much of it."""
    if not isinstance(answer, str) or not answer.strip():
        raise InputError("The answer is empty or not text; give the answer to check.")
    is_a_list = isinstance(passages, list | tuple)
    texts: list[Any] = [getattr(each, "page_content", each) for each in passages] if is_a_list else []
    if not is_a_list or not all(isinstance(text, str) for text in texts):
        raise InputError("The passages must be a list of texts or of LangChain documents.")
    if len(answer) > MAX_ANSWER_CHARACTERS or sum(map(len, texts)) > MAX_PASSAGES_CHARACTERS:
        raise InputError(
            f"Too much text; keep the answer to {MAX_ANSWER_CHARACTERS:,} characters "
            f"and the passages to {MAX_PASSAGES_CHARACTERS:,}."
        )
    return texts


def _parsed(number: int, given: Any) -> Passage:
    """A text or a LangChain document, with its units."""
    text, metadata = getattr(given, "page_content", given), getattr(given, "metadata", {})
    return with_units(document_passage(str(number), normalise(text), metadata))


def _statements(answer: str, lookalikes: str) -> list[_Statement]:
    """The units of the answer that claim something. `lookalikes` are the passages' own brackets, which are no marks."""
    answer = as_plain_marks(answer, lookalikes)
    answer = re.sub(r"(?<=[.!?]) (?=\[\d+\])", "", answer)  # a mark after a full stop belongs to the sentence before
    statements = []
    for unit in units_of(passage_from(answer)):
        if unit.kind == "header" and unit.table and unit.table["rows"]:  # it is judged with each row, which reads it
            continue
        text, marks = split_marks(unit.reading, lookalikes)
        claim = text if unit.kind == "code" else claim_of(text)
        if claim:
            statements.append(_Statement(unit.reading, claim, marks))
    return statements


def _reported(statement: _Statement, verdict: CheckedSentence, shelf: Shelf) -> CheckedClaim:
    """The verdict as the caller sees it: on the sentence as it was written, citing passages in place of pieces."""
    return {
        "text": statement.written,
        "support": verdict["support"],
        "citations": sorted({shelf.passage_of[quote["passage"]] for quote in verdict["quotes"]}),
        "quotes": [quote["text"] for quote in verdict["quotes"]],
        "reason": verdict["reason"],
    }
