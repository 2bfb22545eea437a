"""Make any retriever ready for one run. A filter is obeyed or is an error, and is never dropped."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import RunnableLambda

from selfrag.errors import InputError
from selfrag.filters import Filter, InForce, plain_part
from selfrag.graph.by_filter import ByFilter
from selfrag.graph.composites import is_composite, with_members_changed
from selfrag.graph.stores import Unwrapped, sources_of, unwrap
from selfrag.metadata import own_keys
from selfrag.state.orders import SearchOrders
from selfrag.state.step import Search


@dataclass(frozen=True)
class Wanted:
    """What the graph's options and the caller ask of a search."""

    orders: SearchOrders
    k: int | None  # None unless the user chose it, so that a retriever keeps its own

    @property
    def filters(self) -> list[Any]:
        return self.orders.get("filter", [])

    @property
    def other_arguments(self) -> dict[str, Any]:
        return {key: values[-1] for key, values in self.orders.items() if values and key not in ("filter", "in")}


def main_search(retriever: RetrieverLike, wanted: Wanted) -> Search:
    target = unwrap(retriever)
    if target.library:
        library = target.library.narrowed(target.bound)
        for key, values in wanted.orders.items():
            for value in values:
                library = library.narrowed({key: value})
        limits = _limits([*library.filter.where, *library.filter.within])
        return Search(library, InForce(library.index_name, library.filter), limits, library=library)

    plain = plain_part([*target.own_filters, *wanted.filters])
    limits = _limits([*target.own_filters, *wanted.filters, *wanted.other_arguments.items()])
    search = Search(retriever, InForce(None, plain), limits)
    if is_composite(target.inner):
        return _through_its_members(search, target, wanted)

    arguments = _arguments(target, wanted)
    checkable = plain_part(wanted.filters)
    conditions = plain.joined(plain_part([arguments.get("filter")])).where
    search = replace(search, arguments=arguments, matches_nothing=any(not each.values for each in conditions))
    if isinstance(target.inner, ByFilter):
        return replace(search, admits=lambda document: not is_anothers(document, checkable))
    return replace(search, admits=lambda document: checkable.holds_for(document.metadata))


def is_anothers(document: Document, wanted: Filter) -> bool:
    """Under {"customer": "acme"}, a document of another customer is, and one with no customer is not."""
    tags = own_keys(document.metadata)
    return not all(wanted.on_key(key).holds_for(tags) for key in tags)


def _arguments(target: Unwrapped, wanted: Wanted) -> dict[str, Any]:
    if wanted.orders.get("in"):
        raise InputError("Only an Index can search `in` files; use a filter on the source.")
    arguments = wanted.other_arguments
    for name in arguments:
        if not target.takes(name):
            raise InputError(f"A {target.name} cannot take `{name}`; a filter goes under `filter`.")
    if wanted.k and target.takes("k"):
        arguments["k"] = wanted.k
    return arguments | target.arguments_for(wanted.filters)


def _through_its_members(search: Search, target: Unwrapped, wanted: Wanted) -> Search:
    """Each member of a pipe or an ensemble is filtered. It keeps its own `k`, since a later step may want many."""
    of_members = Wanted(wanted.orders | {"filter": [*target.own_filters, *wanted.filters]}, k=None)
    has_own_filters = any(source.own_filters for source in sources_of(search.retriever))
    if not (any(of_members.orders.values()) or has_own_filters):
        return search
    retriever = with_members_changed(search.retriever, lambda member: _as_retriever(main_search(member, of_members)))
    return replace(
        search, retriever=retriever, admits=lambda document: not is_anothers(document, search.in_force.wanted)
    )


def _as_retriever(search: Search) -> RetrieverLike:
    """Its documents are checked before the next step, such as a reranker, sees them."""
    if search.matches_nothing:
        return RunnableLambda(lambda query, **_: [])
    retriever: RetrieverLike = search.retriever.bind(**search.arguments) | RunnableLambda(search.admitted)
    return retriever


def _limits(conditions: Sequence[Any]) -> list[str]:
    """A short name for each, by which a later turn can tell whether this one's reply is within its own filter."""
    parts: list[Any] = []
    for condition in conditions:
        parts += condition.items() if isinstance(condition, Mapping) else [condition]
    return sorted({hashlib.sha256(json.dumps(part, default=_spelled).encode()).hexdigest()[:12] for part in parts})


def _spelled(value: Any) -> str:
    """A function is told by its name and what it closes over, since each turn makes a new one."""
    if isinstance(value, UUID):  # as a thread stores it
        return str(value)
    if not callable(value):
        return repr(value)
    cells = getattr(value, "__closure__", None) or ()
    return repr([getattr(value, "__qualname__", value), [cell.cell_contents for cell in cells]])
