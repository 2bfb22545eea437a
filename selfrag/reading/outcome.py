"""What a reading other than a search brings."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar, cast

from selfrag.records import Passage, place
from selfrag.units import with_units

_TAG_CHARACTERS = 100  # about what a prompt adds to each passage
Item = TypeVar("Item")


@dataclass
class Outcome:
    passages: list[Passage]
    extent: str  # how much was read, of how much: the writer and the judges are told
    gaps: list[str] = field(default_factory=list)  # what was left out: the user is told, in `missing`
    documents: list[list[str]] = field(default_factory=list)  # for `each`: the ids of the passages of each


def size(passages: Sequence[Passage]) -> int:
    return sum(len(passage["text"]) + _TAG_CHARACTERS for passage in passages)


def as_many_as_fit(passages: Sequence[Passage], room: int | None) -> list[Passage]:
    return first_that_fit(passages, room, lambda passage: size([passage]))


def first_that_fit(items: Iterable[Item], room: int | None, size_of: Callable[[Item], int]) -> list[Item]:
    """From the start, and at least one."""
    taken: list[Item] = []
    used = 0
    for item in items:
        used += size_of(item)
        if taken and room is not None and used > room:
            break
        taken.append(item)
    return taken


def written_by_code(text: str, at: Passage, section: str | None) -> Passage:
    """A passage that can be cited as any other, in the document and on the page of `at`."""
    name = hashlib.sha256(f"{at['id']}{text}".encode()).hexdigest()[:16]
    return with_units(cast(Passage, {**place(at), "section": section, "id": name, "text": text}))
