"""The groundedness check on its own, for an answer that was written anywhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import Any

from typing_extensions import TypedDict

from selfrag.errors import InputError, UnreadableReply
from selfrag.options import Options
from selfrag.records import Level, Passage, TraceStep, checked_question, document_passage
from selfrag.roles import GroundednessGrader, Inquiry, Sentence
from selfrag.text.clean import normalise
from selfrag.text.pieces import split_to_fit
from selfrag.text.units import units
from selfrag.text.words import stems
from selfrag.verify import check_sentences, failed
from selfrag.verify.framing import claim_of
from selfrag.verify.marks import as_plain_marks, split_marks

MAX_ANSWER_CHARACTERS = 50_000
MAX_PASSAGES_CHARACTERS = 2_000_000
PIECE_CHARACTERS = 1600
SENTENCES_A_CALL = 10
PIECES_A_SENTENCE = 6
COMMON = 200  # of the pieces that hold a word, no more are scored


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


def check_answer(
    grader: GroundednessGrader,
    options: Options,
    answer: Any,
    passages: Any,
    question: Any,
    on_step: Callable[[TraceStep], None] = lambda _: None,
) -> Checked:
    """An exception from `on_step`, which is called before each few sentences, stops the work."""
    texts = _texts(answer, passages)
    asked = checked_question(question) if question else ""
    inquiry, shelf = Inquiry(asked, asked, options=options), _Shelf(passages, texts)
    written = _sentences(as_plain_marks(normalise(answer), shelf.bracketed))
    claims: list[CheckedClaim] = []
    for start in range(0, len(written), SENTENCES_A_CALL):
        on_step({"node": "check", "round": 1, "decision": "checking", "reason": f"sentence {start + 1}", "ms": 0.0})
        batch = written[start : start + SENTENCES_A_CALL]
        sentences = [shelf.citing(text) for text in batch]
        try:
            checked = check_sentences(grader, inquiry, sentences, shelf.pieces)
        except UnreadableReply as error:
            checked = [failed(sentence, f"unreadable verdict: {error}") for sentence in sentences]
        claims += [
            {
                "text": text,
                "support": each["support"],
                "citations": sorted({int(shelf.pieces[quote["passage"] - 1]["id"]) for quote in each["quotes"]}),
                "quotes": [quote["text"] for quote in each["quotes"]],
                "reason": each["reason"],
            }
            for text, each in zip(batch, checked, strict=True)
        ]
    grounded = all(claim["support"] == "full" for claim in claims)
    return {"grounded": grounded, "claims": claims, "notes": list(dict.fromkeys(inquiry.notes))}


class _Shelf:
    """The passages in pieces, looked up by word, so that a sentence costs the same however many there are."""

    def __init__(self, passages: Sequence[Any], texts: Sequence[str]) -> None:
        self.pieces: list[Passage] = [
            document_passage(str(number), piece, getattr(passage, "metadata", {}))
            for number, (passage, text) in enumerate(zip(passages, texts, strict=True), 1)
            for piece in split_to_fit(normalise(text), len, PIECE_CHARACTERS)
        ]
        self.bracketed = " ".join(
            {each for text in texts for each in re.findall(r"\b\w{0,40}\[[\d, –-]{1,40}\]| \[[\d, –-]{1,40}\]", text)}
        )
        self._holding: dict[str, list[int]] = defaultdict(list)
        self._of_passage: dict[int, list[int]] = defaultdict(list)
        for position, piece in enumerate(self.pieces, 1):
            self._of_passage[int(piece["id"])].append(position)
            for word in stems(f"{piece['section'] or ''} {piece['text']}"):
                self._holding[word].append(position)

    def citing(self, sentence: str) -> Sentence:
        """A sentence with marks answers to those passages, and one without to all: of them, to the likest pieces."""
        text, marks = split_marks(sentence, self.bracketed)
        marked = dict.fromkeys(position for mark in marks for position in self._of_passage.get(mark, []))
        likeness = Counter(dict.fromkeys(islice(marked or range(1, len(self.pieces) + 1), PIECES_A_SENTENCE), 0))
        for word in sorted(stems(text)):
            holding = self._holding.get(word, [])
            for position in holding[: None if marks else COMMON]:
                likeness[position] += 10**6 // len(holding)
        ranked = [position for position, _ in likeness.most_common() if not marks or position in marked]
        cites = ranked[:PIECES_A_SENTENCE] if all(mark in self._of_passage for mark in marks) else []
        return {"text": text if text.startswith("```") else claim_of(text), "cites": cites}


def _texts(answer: Any, passages: Any) -> list[str]:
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


def _sentences(answer: str) -> list[str]:
    # A mark after a full stop belongs to the sentence before it.
    found = units(re.sub(r"(?<=[.!?]) (?=\[\d+\])", "", answer))
    # A header is judged with its rows, if it has any.
    said = [
        unit
        for unit, after in pairwise([*found, None])
        if unit and (unit.kind, after and after.kind) != ("header", "row")
    ]
    return [unit.reading for unit in said if claim_of(split_marks(unit.reading)[0])]
