"""What every node is given, and what it returns."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from langchain_core.documents import Document

from selfrag.errors import InputError
from selfrag.filters import InForce, enforcing
from selfrag.roles import Library
from selfrag.waiting import call, off_the_loop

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
    in_force: InForce  # for an index that is searched from inside the retriever
    limits: list[str]  # a short name for each condition of the filter
    arguments: dict[str, Any] = field(default_factory=dict)
    admits: Callable[[Document], bool] = lambda _: True  # checked on what it returns, in case it ignores a filter
    matches_nothing: bool = False  # a filter has an empty list, which some stores take for no filter
    library: Library | None = None
    is_fallback: bool = False

    async def documents(self, query: str, **more: Any) -> list[Document]:
        if self.matches_nothing:
            return []
        with enforcing(self.in_force):
            found = await call(self.retriever, "invoke", query, **self.arguments | more)
        if self.is_fallback:  # to admit one of its documents may take a search of the main store
            return await off_the_loop(lambda: list(filter(self.admits, found)))
        return self.admitted(found)

    def admitted(self, found: Sequence[Document]) -> list[Document]:
        """To drop them all would look as if the filter matched nothing."""
        kept = list(filter(self.admits, found))
        if found and not kept:
            raise InputError(
                "Nothing that the retriever returned is within the filter: it ignores the filter, or leaves the "
                "filter's keys out of its documents' metadata. Mend that, or use selfrag.by_filter."
            )
        return kept


Node = Callable[..., Step | Awaitable[Step]]  # given the state, the inquiry, the roles and maybe the search


def replaced(items: Sequence[Item], old: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    return [new[old.index(item)] if item in old else item for item in items]
