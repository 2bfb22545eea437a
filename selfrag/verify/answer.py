"""The groundedness check on its own, for an answer that was written anywhere."""

import re
from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from selfrag.errors import InputError, UnreadableReply
from selfrag.options import Options
from selfrag.records import Level, Passage, checked_question
from selfrag.roles import GroundednessGrader, Inquiry, Sentence
from selfrag.text.clean import normalise
from selfrag.text.pieces import split_to_fit
from selfrag.text.units import units
from selfrag.text.words import overlap
from selfrag.verify import check_sentences
from selfrag.verify.framing import claim_of
from selfrag.verify.quotes import split_marks

MAX_ANSWER_CHARACTERS = 50_000
MAX_PASSAGES_CHARACTERS = 2_000_000
PIECE_CHARACTERS = 1600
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


def check_answer(grader: GroundednessGrader, options: Options, answer: Any, passages: Any, question: Any) -> Checked:
    _validate(answer, passages)
    asked = checked_question(question) if question else ""
    inquiry = Inquiry(asked, asked, options=options)
    pieces = [
        (number, piece)
        for number, text in enumerate(passages, 1)
        for piece in split_to_fit(normalise(text), len, PIECE_CHARACTERS)
    ]
    # If a prompt cannot hold them all, the last are left out.
    pieces.sort(key=lambda piece: -overlap(piece[1], answer))
    records: list[Passage] = [
        {"id": str(number), "text": text, "source": None, "page": None, "section": None} for number, text in pieces
    ]
    written = _sentences(normalise(answer))
    sentences = [_citing(text, pieces) for text in written]
    claims: list[CheckedClaim] = []
    for start in range(0, len(sentences), SENTENCES_A_CALL):
        texts = written[start : start + SENTENCES_A_CALL]
        try:
            checked = check_sentences(grader, inquiry, sentences[start : start + SENTENCES_A_CALL], records)
        except UnreadableReply as error:
            reason = f"unreadable verdict: {error}"
            claims += [
                {"text": text, "support": "none", "citations": [], "quotes": [], "reason": reason} for text in texts
            ]
            continue
        claims += [
            {
                "text": text,
                "support": each["support"],
                "citations": sorted({pieces[quote["passage"] - 1][0] for quote in each["quotes"]}),
                "quotes": [quote["text"] for quote in each["quotes"]],
                "reason": each["reason"],
            }
            for text, each in zip(texts, checked, strict=True)
        ]
    grounded = all(claim["support"] == "full" for claim in claims)
    return {"grounded": grounded, "claims": claims, "notes": list(dict.fromkeys(inquiry.notes))}


def _validate(answer: Any, passages: Any) -> None:
    if not isinstance(answer, str) or not answer.strip():
        raise InputError("The answer is empty or not text; give the answer to check.")
    if not isinstance(passages, list | tuple) or not all(isinstance(passage, str) for passage in passages):
        raise InputError("The passages must be a list of texts.")
    if len(answer) > MAX_ANSWER_CHARACTERS or sum(map(len, passages)) > MAX_PASSAGES_CHARACTERS:
        raise InputError(
            f"Too much text; keep the answer to {MAX_ANSWER_CHARACTERS:,} characters "
            f"and the passages to {MAX_PASSAGES_CHARACTERS:,}."
        )


def _sentences(answer: str) -> list[str]:
    # A mark after a full stop belongs to the sentence before it.
    answer = re.sub(r"(?<=[.!?]) (?=\[\d+\])", "", answer)
    return [unit.reading for unit in units(answer) if unit.kind != "header" and claim_of(split_marks(unit.reading)[0])]


def _citing(sentence: str, pieces: Sequence[tuple[int, str]]) -> Sentence:
    """A sentence with [n] marks answers to those passages, and one without to all."""
    owners = [number for number, _ in pieces]
    text, marks = split_marks(sentence, "\n".join(piece for _, piece in pieces))
    cites = [position for position, owner in enumerate(owners, 1) if not marks or owner in marks]
    return {
        "text": text if text.startswith("```") else claim_of(text),
        "cites": cites if set(marks) <= set(owners) else [],
    }
