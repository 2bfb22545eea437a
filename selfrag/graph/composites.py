"""Retrievers that are made of others: pipes, ensembles and the like. They hand no filter on, so we copy them."""

from collections.abc import Callable
from typing import Any

from langchain_core.retrievers import BaseRetriever, RetrieverLike
from langchain_core.runnables import RunnableLambda, RunnableParallel, RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.configurable import DynamicRunnable

from selfrag.graph.dialects import is_a
from selfrag.graph.stores import parts_of, sources_of, unwrap

Change = Callable[[RetrieverLike], RetrieverLike]


def is_composite(retriever: Any) -> bool:
    """A pipe is one only if a step of it is seen to search."""
    if isinstance(retriever, RunnableSequence):
        return any(map(_searches, retriever.steps))
    return bool(_member_fields(retriever))


def with_members_changed(composite: Any, change: Change) -> Any:
    """A copy of it. A `filter` that is bound to the whole is left out, so `change` must give that to each member."""
    if isinstance(composite, DynamicRunnable):
        chosen, config = composite.prepare()
        return with_members_changed(chosen, change).with_config(configurable=config.get("configurable", {}))
    if isinstance(composite, RunnableBindingBase):
        kwargs = {name: value for name, value in composite.kwargs.items() if name != "filter"}
        return composite.model_copy(update={"bound": with_members_changed(composite.bound, change), "kwargs": kwargs})
    if isinstance(composite, RunnableSequence):
        return RunnableSequence(*[_changed_step(step, change) for step in composite.steps], name=composite.name)
    members = {}
    for field in _member_fields(composite):
        held = getattr(composite, field)
        members[field] = list(map(change, held)) if isinstance(held, list | tuple) else change(held)
    return composite.model_copy(update=members)


def _member_fields(retriever: Any) -> tuple[str, ...]:
    """Its fields that hold a retriever, or a list of them."""
    if isinstance(retriever, RunnableWithFallbacks):
        return ("runnable", "fallbacks")
    if is_a(retriever, "langchain_classic.retrievers.ensemble", "EnsembleRetriever"):
        return ("retrievers",)
    if is_a(retriever, "langchain_classic.retrievers.contextual_compression", "ContextualCompressionRetriever"):
        return ("base_retriever",)
    return ()


def _changed_step(step: Any, change: Change) -> Any:
    if isinstance(step, RunnableParallel):  # as in `{"found": retriever, "query": RunnablePassthrough()} | rerank`
        return RunnableParallel({name: _changed_step(branch, change) for name, branch in step.steps__.items()})
    return change(step) if _searches(step) else step


def _searches(step: Any) -> bool:
    """Whether a step of a pipe is a retriever, or holds one. One that rewrites the query or reranks does not."""
    target = unwrap(step)
    if isinstance(target.inner, BaseRetriever) or target.takes("filter") or sources_of(step):
        return True
    if isinstance(target.inner, RunnableLambda):  # whose parts may lead back to itself
        return any(isinstance(unwrap(each).inner, BaseRetriever) for each in target.inner.deps)
    return any(map(_searches, parts_of(target.inner)))
