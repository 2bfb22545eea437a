"""What someone else's retriever takes, and what it is made of."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.runnables import Runnable, RunnableLambda, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable
from langchain_core.vectorstores import VectorStore, VectorStoreRetriever

from selfrag.errors import InputError
from selfrag.filters import as_list, as_text, is_plain
from selfrag.graph.by_filter import USE_BY_FILTER
from selfrag.graph.dialects import dialect_of
from selfrag.roles import Library

_STORE_SEARCHES = ("similarity_search", "similarity_search_with_score", "max_marginal_relevance_search")
_EVERY_STORE_TAKES = ("filter", "k", "score_threshold")
_NEAREST = 20  # a search for a stored text finds it among so many


@dataclass(frozen=True)
class Unwrapped:
    inner: Any  # what is inside `bind`, `with_retry`, `with_config` or `configurable_fields`
    bound: dict[str, Any]  # the arguments that those add

    @property
    def name(self) -> str:
        return type(self.store or self.inner).__name__

    @property
    def store(self) -> VectorStore | None:
        return self.inner.vectorstore if isinstance(self.inner, VectorStoreRetriever) else None

    @property
    def library(self) -> Library | None:
        """`with_fallbacks` only looks like one: it passes on the attributes of its first retriever."""
        is_an_index = isinstance(self.inner, Library) and not isinstance(self.inner, RunnableWithFallbacks)
        return self.inner if is_an_index else None

    @property
    def own_filters(self) -> list[Any]:
        own = self.inner.search_kwargs | self.bound if isinstance(self.inner, VectorStoreRetriever) else self.bound
        return [own["filter"]] if own.get("filter") else []

    def shares_a_store_with(self, other: "Unwrapped") -> bool:
        return self.store is not None and self.store is other.store

    def keeps_out(self, document: Document) -> bool:
        """Whether its store has the document, outside its own filter. Only the store can read every filter."""
        if self.store is None or not self.own_filters or not _holds(self.store, document):
            return False
        return not _finds(self.store, document, **self.arguments_for([]))

    def takes(self, argument: str) -> bool:
        """Only by name: a `**kwargs` may swallow anything."""
        if self.store is not None:
            searches = [getattr(self.store, name) for name in _STORE_SEARCHES]
            return argument in _EVERY_STORE_TAKES or _has_parameter(searches, argument)
        if isinstance(self.inner, RunnableLambda):
            return _has_parameter([getattr(self.inner, name, None) for name in ("func", "afunc")], argument)
        if isinstance(self.inner, BaseRetriever):  # its subclass declares them on the method that LangChain asks for
            return _has_parameter([self.inner.invoke, self.inner._get_relevant_documents], argument)
        return _has_parameter([self.inner.invoke], argument)

    def arguments_for(self, filters: Sequence[Any]) -> dict[str, Any]:
        """Those that make it obey these filters and its own, which a `filter` argument would otherwise replace."""
        every_filter = [*self.own_filters, *filters]
        if not every_filter:
            return {}
        dialect = None if self.store is None else dialect_of(self.store)
        if dialect:
            return dialect(self.store, every_filter)
        if filters and (self.store is not None or not self.takes("filter")):
            raise InputError(f"A {self.name} cannot take `filter` in a form that selfrag knows. {USE_BY_FILTER}")
        return {"filter": _as_one(every_filter)}


def unwrap(retriever: RetrieverLike) -> Unwrapped:
    inner: Any = retriever
    bound: dict[str, Any] = {}
    while isinstance(inner, DynamicRunnable | RunnableBindingBase):
        if isinstance(inner, DynamicRunnable):
            inner, _ = inner.prepare()
        else:
            inner, bound = inner.bound, {**inner.kwargs, **bound}
    return Unwrapped(inner, bound)


def sources_of(retriever: RetrieverLike) -> list[Unwrapped]:
    """The retrievers that do the searching: `base` in `base | rerank`, an ensemble, or a function that uses it."""
    sources: list[Unwrapped] = []
    seen: set[int] = set()
    waiting = [retriever]
    while waiting:
        part = waiting.pop()
        if id(part) in seen:
            continue
        seen.add(id(part))
        target = unwrap(part)
        if target.library or target.store is not None or target.own_filters:
            sources.append(target)
        elif isinstance(target.inner, Runnable):
            waiting += parts_of(target.inner)
    return sources


def parts_of(runnable: Runnable[Any, Any]) -> list[Runnable[Any, Any]]:
    """Those in its attributes, or that its function uses."""
    held: list[Any] = list(runnable.deps) if isinstance(runnable, RunnableLambda) else []
    for value in vars(runnable).values():
        if isinstance(value, Mapping):
            held += value.values()
        elif isinstance(value, list | tuple):
            held += value
        elif inspect.isfunction(value):  # `deps` finds nothing where it cannot parse the source
            used = inspect.getclosurevars(value)
            held += [*used.nonlocals.values(), *used.globals.values()]
        elif inspect.ismethod(value):
            held.append(value.__self__)
        else:
            held.append(value)
    return [each for each in held if isinstance(each, Runnable)]


def _holds(store: VectorStore, document: Document) -> bool:
    with suppress(NotImplementedError):
        if document.id and store.get_by_ids([document.id]):
            return True
    return _finds(store, document)


def _finds(store: VectorStore, document: Document, **arguments: Any) -> bool:
    nearest = store.similarity_search(document.page_content, _NEAREST, **arguments)
    return any(_is_a_copy(document, each) for each in nearest)


def _is_a_copy(document: Document, stored: Document) -> bool:
    """Two customers may have the same text, so the ids count where both are known."""
    if document.id and stored.id:
        return document.id == stored.id
    return document.page_content == stored.page_content


def _as_one(filters: Sequence[Any]) -> Any:
    """`{"team": ["red", "blue"]}` and `{"team": "red", "year": 2024}` give `{"team": ["red"], "year": 2024}`."""
    if len(filters) == 1:
        return filters[0]
    if not all(map(is_plain, filters)):
        raise InputError("Two filters for this retriever cannot be joined; give both as plain keys and values.")
    joined: dict[str, Any] = {}
    for each in filters:
        for key, given in each.items():
            joined[key] = _in_both(joined[key], given) if key in joined else given
    return joined


def _in_both(first: Any, second: Any) -> Any:
    """`first` as it was given, unless `second` lacks some of its values."""
    allowed = set(map(as_text, as_list(second)))
    kept = [value for value in as_list(first) if as_text(value) in allowed]
    return first if kept == as_list(first) else kept


def _has_parameter(functions: Sequence[Callable[..., Any] | None], name: str) -> bool:
    return any(name in inspect.signature(function).parameters for function in functions if function)
