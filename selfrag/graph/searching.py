"""Make any retriever ready for one run. A filter is obeyed or is an error, and is never dropped."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.retrievers import RetrieverLike

from selfrag.errors import InputError
from selfrag.filters import Filter, InForce
from selfrag.graph.stores import is_plain, unwrap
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

    if wanted.orders.get("in"):
        raise InputError("Only an Index can search `in` files; use a filter on the source.")
    arguments = wanted.other_arguments
    if wanted.filters:
        arguments["filter"] = target.joined_with_its_own(wanted.filters)
    for name in arguments:
        if not target.takes(name):
            raise InputError(
                f"A {target.name} cannot take `{name}`; a filter goes under `filter`, and needs a retriever that "
                "takes one, such as an Index's."
            )
    if wanted.k and target.takes("k"):
        arguments["k"] = wanted.k
    checkable = plain_part(wanted.filters)
    return Search(
        retriever,
        InForce(None, plain_part([*target.own_filters, *wanted.filters])),
        _limits([*target.own_filters, *wanted.filters, *wanted.other_arguments.items()]),
        arguments=arguments,
        admits=lambda document: checkable.holds_for(document.metadata),
        matches_nothing=any(not condition.values for condition in checkable.where),
    )


def plain_part(filters: Sequence[Any]) -> Filter:
    """Those that we can check ourselves, whatever the retriever does with them."""
    plain = Filter()
    for each in filter(is_plain, filters):
        plain = plain.narrowed({"filter": each})
    return plain


def _limits(conditions: Sequence[Any]) -> list[str]:
    """A short name for each, by which a later turn can tell whether this one's reply is within its own filter."""
    parts: list[Any] = []
    for condition in conditions:
        parts += condition.items() if isinstance(condition, Mapping) else [condition]
    return sorted({hashlib.sha256(json.dumps(part, default=_spelled).encode()).hexdigest()[:12] for part in parts})


def _spelled(value: Any) -> str:
    """A function is told by its name and what it closes over, since each turn makes a new one."""
    if not callable(value):
        return repr(value)
    cells = getattr(value, "__closure__", None) or ()
    return repr([getattr(value, "__qualname__", value), [cell.cell_contents for cell in cells]])
