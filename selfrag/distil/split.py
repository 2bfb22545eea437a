"""Part the rows by document, so that no text of a test document is ever trained on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from selfrag.distil.transcript import Transcript
from selfrag.records import Passage, short_source

Part = Literal["train", "test"]


def part_of(name: str, test_share: float) -> Part:
    """By a hash of the name, so that a document stays in its part when others are added."""
    draw = int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:4]) / 2**32
    return "test" if draw < test_share else "train"


@dataclass(frozen=True)
class Side:
    """The part that one question's rows go to. They may show only documents of that part."""

    part: Part
    test_share: float

    def holds(self, passage: Passage) -> bool:
        return part_of(short_source(passage), self.test_share) == self.part

    def holds_all(self, passages: Iterable[Passage]) -> bool:
        return all(map(self.holds, passages))


def side_of(question: str, transcript: Transcript, test_share: float) -> Side:
    """That of the most relevant passage, or of the first found. Small talk has none, and goes by its own words."""
    name = question
    if transcript.graded:
        first = transcript.graded[0]
        best = first.verdict["relevant"][0] if first.verdict["relevant"] else 1
        name = short_source(first.passages[best - 1])
    return Side(part_of(name, test_share), test_share)


def documents_of(passages: Iterable[Passage]) -> list[str]:
    return sorted({short_source(passage) for passage in passages})
