"""What every node is given, and what it returns."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.documents import Document

from selfrag.roles import Library

Item = TypeVar("Item")


@dataclass(frozen=True)
class Step:
    decision: str
    reason: str
    update: dict[str, Any]
    scores: list[float] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)  # may hold unchecked text, so it is traced only on request


@dataclass(frozen=True)
class Search:
    """A retriever, made ready for one run."""

    retriever: Any
    arguments: dict[str, Any]
    admits: Callable[[Document], bool]  # checked on what it returns, in case it ignores a filter
    library: Library | None
    is_fallback: bool


Node = Callable[..., Step | Awaitable[Step]]  # given the state, the inquiry, and the roles or the search


def replaced(items: Sequence[Item], old: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    return [new[old.index(item)] if item in old else item for item in items]
