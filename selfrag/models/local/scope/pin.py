"""What every kind of pin can do, and the text that pins are held against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from selfrag.models.local.view import identity
from selfrag.records import Passage
from selfrag.text.words import stem, words


@dataclass(frozen=True)
class Pin(ABC):
    choices: tuple[str, ...]  # any one will do: a comparison names two

    @abstractmethod
    def agrees(self, passage: Passage) -> bool: ...

    def others(self, passages: Sequence[Passage], nearest: int) -> set[str]:
        """What the `nearest` first of these passages have of its kind, for a refusal to name."""
        return set()


def own_text(passage: Passage) -> str:
    return f"{passage['section'] or ''} . {passage['text']}"


def all_text(*passages: Passage) -> str:
    """With what their documents are called."""
    return " ".join(f"{own_text(passage)} {identity(passage)}" for passage in passages)


@lru_cache(maxsize=1024)
def every_stem(text: str) -> frozenset[str]:
    """Stopwords too, since "Will" or "May" can be a name."""
    return frozenset(map(stem, words(text.replace("_", " "))))
