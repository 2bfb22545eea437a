"""A file that the question names: "What was the profit in quarry.md?"."""

from collections.abc import Sequence

from selfrag.models.local.question import FILE
from selfrag.models.local.scope.pin import Pin
from selfrag.records import Passage


class Files(Pin):
    def agrees(self, passage: Passage) -> bool:
        return any(_is_from(passage, name) for name in self.choices)


def files_in(question: str, passages: Sequence[Passage]) -> Files:
    """A file that the passages only speak of, such as a manual's "config.txt", is a topic and no pin."""
    pinned = []
    for name in dict.fromkeys(FILE.findall(question)):
        is_a_source = any(_is_from(passage, name) for passage in passages)
        is_spoken_of = any(name in passage["text"] for passage in passages)
        if is_a_source or not is_spoken_of:
            pinned.append(name)
    return Files(tuple(pinned))


def _is_from(passage: Passage, name: str) -> bool:
    path = f"/{passage['source']}".replace("\\", "/").lower()
    return path.endswith(f"/{name.lower().lstrip('./')}")
