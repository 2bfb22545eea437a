"""What every node is given, and what it returns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.runnables.config import ContextThreadPoolExecutor

from selfrag.roles import Inquiry, Roles
from selfrag.state import State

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


def replaced(items: Sequence[Item], old: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    return [new[old.index(item)] if item in old else item for item in items]


def side_by_side(work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    if len(items) < 2:
        return [work(item) for item in items]
    with ContextThreadPoolExecutor(len(items)) as pool:  # carries the run's callbacks into the threads
        return list(pool.map(work, items))
