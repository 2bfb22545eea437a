"""Give any retriever a run's `k` and `search_kwargs`. A filter is obeyed or is an error, and is never dropped."""

import inspect
import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.vectorstores import VectorStoreRetriever
from langgraph.config import get_config

from selfrag.errors import InputError
from selfrag.filters import Filter
from selfrag.options import search_kwargs_in
from selfrag.records import own_keys
from selfrag.roles import Library
from selfrag.state.step import Search


def search_by(
    retriever: RetrieverLike, given: Sequence[Mapping[str, Any]], k: int | None, *, is_fallback: bool = False
) -> Search:
    """`given` are the graph's `search_kwargs` and the run's. `k` is None unless the user chose it."""
    inner, bound = _unwrapped(retriever)
    if isinstance(inner, Library):
        for each in (bound, *given):
            inner = inner.narrowed(each)
        return Search(inner, {}, lambda _: True, inner, is_fallback)
    arguments = {key: value for each in given for key, value in each.items() if key not in ("filter", "in", "k")}
    filters = [each["filter"] for each in given if each.get("filter")]
    if is_fallback and not _takes(inner, "filter"):  # such as a search of the web, which holds nobody's documents
        return Search(retriever, {}, _belongs_to_no_other(list(filter(_is_plain, filters))), None, is_fallback)
    if any(each.get("in") is not None for each in given):
        raise InputError("Only an Index can search `in` files; use a filter on the source.")
    if filters:
        arguments["filter"] = _combined(inner, bound, filters)
    if refused := [name for name in arguments if not _takes(inner, name)]:
        raise InputError(
            f"A {type(inner).__name__} cannot take `{refused[0]}`; use a retriever that can, such as an Index's."
        )
    if k and _takes(inner, "k"):
        arguments["k"] = k
    return Search(retriever, arguments, _admits(list(filter(_is_plain, filters))), None, is_fallback)


def storable(search_kwargs: Mapping[str, Any]) -> dict[str, Any] | None:
    try:
        return dict(json.loads(json.dumps(dict(search_kwargs))))
    except (TypeError, ValueError):
        return None


def still_in_force(began_with: dict[str, Any] | None, context: object) -> Mapping[str, Any]:
    """LangGraph does not keep a context for a resume, and a question must not outrun its filter."""
    given = search_kwargs_in(context)
    if began_with is None and not given:
        raise InputError("This question began with a filter that cannot be stored; resume it with the same context.")
    return began_with if began_with and began_with != storable(given) else {}


def warn_of_a_misplaced_filter(retriever: RetrieverLike, context: object) -> None:
    is_read = search_kwargs_in(context) or getattr(retriever, "config_specs", None)
    if get_config().get("configurable", {}).get("search_kwargs") and not is_read:
        warnings.warn("selfrag ignores search_kwargs in `configurable`; pass them as context=.", stacklevel=2)


def _unwrapped(retriever: Any) -> tuple[Any, dict[str, Any]]:
    """What is inside `bind`, `with_retry`, `with_config` or `configurable_fields`; and the arguments bound to it."""
    bound: dict[str, Any] = {}
    while not isinstance(retriever, BaseRetriever):
        if hasattr(type(retriever), "prepare"):
            retriever = retriever.prepare()[0]
        elif "bound" in getattr(retriever, "__dict__", {}):
            retriever, bound = retriever.bound, {**retriever.kwargs, **bound}
        else:
            break
    return retriever, bound


def _takes(retriever: Any, name: str) -> bool:
    """A `**kwargs` may swallow anything, so only a vector store's counts."""
    functions = (getattr(retriever, each, None) for each in ("_get_relevant_documents", "func", "afunc"))
    return isinstance(retriever, VectorStoreRetriever) or any(
        name in inspect.signature(each).parameters for each in functions if each
    )


def _combined(retriever: Any, bound: Mapping[str, Any], filters: list[Any]) -> Any:
    """In the store's own form, and with the retriever's own filter, which a plain argument would replace."""
    own = [each] if (each := {**getattr(retriever, "search_kwargs", {}), **bound}.get("filter")) else []
    stores = [kind.__name__ for kind in type(getattr(retriever, "vectorstore", None)).__mro__]
    if "InMemoryVectorStore" in stores:
        tests = [each if callable(each) else _admits([each]) for each in own + filters]
        return lambda document: all(test(document) for test in tests)
    if "Chroma" in stores:
        parts = [
            {key: {"$in": value} if isinstance(value, list) and key[0] != "$" else value}
            for each in own + filters
            for key, value in each.items()
        ]
        return {"$and": parts} if len(parts) > 1 else parts[0]
    if len(own + filters) == 1:
        return filters[0]
    if not all(map(_is_plain, own + filters)):
        raise InputError(
            "This retriever's own filter cannot be joined with a run's; give both as plain keys and values."
        )
    # Where two name one key the first stands, and the others are checked on what comes back.
    return {key: value for each in reversed(own + filters) for key, value in each.items()}


def _is_plain(wanted: Any) -> bool:
    return isinstance(wanted, Mapping) and not any(
        str(key)[:1] == "$" or isinstance(value, Mapping) for key, value in wanted.items()
    )


def _belongs_to_no_other(filters: Sequence[Mapping[str, Any]]) -> Callable[[Document], bool]:
    tests = [(key, _admits([{key: value}])) for each in filters for key, value in own_keys(each).items()]
    return lambda document: all(test(document) for key, test in tests if key in document.metadata)


def _admits(filters: Sequence[Mapping[str, Any]]) -> Callable[[Document], bool]:
    wanted = Filter()
    for each in filters:
        wanted = wanted.narrowed({"filter": each})
    return lambda document: wanted.holds_for(document.metadata)
