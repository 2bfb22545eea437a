"""What every node is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from selfrag.roles import Inquiry, Roles
from selfrag.state import State
from selfrag.text.words import words

Item = TypeVar("Item")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Step:
    decision: str
    reason: str
    update: dict[str, Any]
    scores: list[float] = field(default_factory=list)
    detail: dict[str, Any] = field(default_factory=dict)  # may hold unchecked text, so it is traced only on request


Node = Callable[[State, Inquiry, Roles], Step]


def untried(state: State, *queries: str | None) -> str:
    """The first query that this turn has not searched for, or an empty string."""
    tried = [[], *(words(query) for query in state["queries"])]
    return next((query.strip() for query in queries if query and words(query) not in tried), "")


def side_by_side(work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    if len(items) < 2:
        return [work(item) for item in items]
    with ContextThreadPoolExecutor(len(items)) as pool:  # carries the run's callbacks into the threads
        return list(pool.map(work, items))
