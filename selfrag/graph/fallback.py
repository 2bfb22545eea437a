"""Make the fallback retriever ready for one run.

The graph's and the run's filters bind it. So does the main retriever's own, except where the fallback has a choice of
its own: beside a main one for {"customer": "acme"}, one for {"customer": "public"} finds the public text.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from langchain_core.documents import Document
from langchain_core.retrievers import RetrieverLike

from selfrag.errors import InputError
from selfrag.filters import Condition, Filter, InForce, is_plain, plain_part
from selfrag.graph.searching import Wanted, is_anothers, main_search
from selfrag.graph.stores import Unwrapped, sources_of, unwrap
from selfrag.state.step import Search


def fallback_search(fallback: RetrieverLike, main: RetrieverLike, wanted: Wanted) -> Search:
    target, sources, main_sources = unwrap(fallback), sources_of(fallback), sources_of(main)
    index_name = _index_to_guard(main_sources, sources)
    inherited = _widened(_own_filter(main_sources, index_name), sources, index_name)
    if _chooses_in_another_store(target, main_sources):
        inherited = Filter()
    in_force = InForce(index_name, inherited.joined(_of_the_run(wanted)))

    for source in main_sources:
        if target.shares_a_store_with(source):
            filters = [*_for_the_same_store(source, sources), *wanted.filters]
            wanted = replace(wanted, orders=wanted.orders | {"filter": filters})
    if target.library or target.takes("filter"):
        search = main_search(fallback, wanted)
    else:  # such as a search of the web
        _refuse_what_cannot_be_checked(target, wanted)
        search = Search(fallback, in_force, [])
    may_search_any_store = target.store is None and target.library is None

    def admits(document: Document) -> bool:
        if not search.admits(document) or is_anothers(document, in_force.wanted):
            return False
        return not (may_search_any_store and _is_kept_out(document, main_sources, inherited))

    return replace(search, in_force=in_force, admits=admits, is_fallback=True)


def _index_to_guard(main_sources: Sequence[Unwrapped], sources: Sequence[Unwrapped]) -> str | None:
    """The main retriever's index. Of an ensemble's several, one that the fallback is known to search."""
    names = _index_names(main_sources)
    shared = [name for name in names if name in _index_names(sources)]
    return next(iter(shared + names), None)


def _index_names(sources: Sequence[Unwrapped]) -> list[str]:
    return [each.library.index_name for each in sources if each.library]


def _own_filter(sources: Sequence[Unwrapped], index_name: str | None) -> Filter:
    """As far as it is plain. Paths mean something only on their own index."""
    own = Filter()
    for source in sources:
        if source.library is None:
            own = own.joined(plain_part(source.own_filters))
            continue
        wanted = source.library.narrowed(source.bound).filter
        own = own.joined(wanted if source.library.index_name == index_name else Filter(wanted.where))
    return own


def _widened(mains: Filter, sources: Sequence[Unwrapped], index_name: str | None) -> Filter:
    """The main retriever's filter, also allowing the values and paths that the fallback's own names."""
    chosen = _own_filter(sources, index_name)
    where = []
    for condition in mains.where:
        values = set(condition.values)
        for choice in chosen.on_key(condition.key).where:
            values.update(choice.values)
        where.append(Condition(condition.key, tuple(sorted(values))))
    chosen_paths = tuple(chain.from_iterable(chosen.within))
    return Filter(tuple(where), tuple(paths + chosen_paths for paths in mains.within))


def _chooses_in_another_store(target: Unwrapped, main_sources: Sequence[Unwrapped]) -> bool:
    """By a function or an operator, whose keys we cannot read. It is the whole of its owner's choice for that store."""
    if target.store is None or any(map(target.shares_a_store_with, main_sources)):
        return False
    return not all(map(is_plain, target.own_filters))


def _of_the_run(wanted: Wanted) -> Filter:
    of_the_run = plain_part(wanted.filters)
    for paths in wanted.orders.get("in", []):
        of_the_run = of_the_run.narrowed({"in": paths})
    return of_the_run


def _for_the_same_store(main: Unwrapped, sources: Sequence[Unwrapped]) -> list[Any]:
    """The main retriever's own filters, without the keys that the fallback's own names."""
    chosen_keys = {condition.key for condition in _own_filter(sources, None).where}
    filters = []
    for own in main.own_filters:
        rest = {key: own[key] for key in own if key not in chosen_keys} if is_plain(own) else own
        if rest:
            filters.append(rest)
    return filters


def _refuse_what_cannot_be_checked(target: Unwrapped, wanted: Wanted) -> None:
    if not all(map(is_plain, wanted.filters)):
        raise InputError(
            f"The fallback, a {target.name}, takes no `filter`, and its results can be checked only against plain "
            "keys and values; give such a filter, or a fallback that takes one."
        )


def _is_kept_out(document: Document, main_sources: Sequence[Unwrapped], inherited: Filter) -> bool:
    """Whether it comes from the main retriever's vector store, and from outside that retriever's filter."""
    for source in main_sources:
        is_plainly_within = all(map(is_plain, source.own_filters)) and inherited.holds_for(document.metadata)
        if not is_plainly_within and source.keeps_out(document):
            return True
    return False
