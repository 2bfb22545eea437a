"""An app's own way from a filter to a retriever, for all that we cannot filter ourselves."""

from collections.abc import Callable, Mapping
from typing import Any
from uuid import UUID

from langchain_core.retrievers import RetrieverLike
from langchain_core.runnables import Runnable, RunnableLambda

from selfrag.errors import InputError
from selfrag.filters import as_list, is_plain

USE_BY_FILTER = (
    "In its place pass selfrag.by_filter(function), where the function takes a filter, such as "
    '{"team": ["red"]}, and returns a retriever for just those documents.'
)


class ByFilter(RunnableLambda[str, Any]):
    """Its documents need no tags, since the app may keep each customer in a collection of its own."""


def by_filter(make: Callable[[dict[str, list[Any]]], RetrieverLike]) -> RetrieverLike:
    """A retriever that asks `make` for the one to search with.

    `make` gets each key of the filter with the values that it allows, such as `{"team": ["red"]}`, or else `{}`.
    """
    if not callable(make):
        raise InputError("by_filter takes a function from a filter to a retriever.")

    def choose(query: str, filter: Mapping[str, Any] | None = None) -> RetrieverLike:
        retriever = make(_with_lists(filter or {}))
        if not isinstance(retriever, Runnable):
            raise InputError(f"The function in by_filter returned a {type(retriever).__name__}, not a retriever.")
        return retriever  # which a RunnableLambda then calls with the query

    return ByFilter(choose, name="by_filter")


def _with_lists(wanted: Mapping[str, Any]) -> dict[str, list[Any]]:
    """A UUID becomes text, as it does when a thread stores the filter."""
    if not is_plain(wanted):
        raise InputError('by_filter takes only plain keys and values, such as {"team": ["red", "blue"]}.')
    lists = {}
    for key, given in wanted.items():
        lists[key] = [str(value) if isinstance(value, UUID) else value for value in as_list(given)]
    return lists
