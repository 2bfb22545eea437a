"""A caller's order about which passages may be seen. Filters only add up, so a later one cannot widen an earlier."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple
from uuid import UUID

from selfrag.errors import InputError

_EXAMPLE = '{"team": "red"} or {"team": ["red", "blue"]}'


class Condition(NamedTuple):
    key: str
    values: tuple[str, ...]  # any will do, so none matches nothing

    def is_met_by(self, held: set[tuple[str, str]]) -> bool:
        return any((self.key, value) in held for value in self.values)


class Filter(NamedTuple):
    where: tuple[Condition, ...] = ()
    within: tuple[tuple[str, ...], ...] = ()  # each a set of files or folders, of which any will do

    def __bool__(self) -> bool:
        return bool(self.where or self.within)

    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "Filter":
        if not isinstance(search_kwargs, Mapping):
            raise InputError('search_kwargs must be a mapping, such as {"filter": {"team": "red"}}.')
        if unknown := sorted(map(str, search_kwargs.keys() - {"filter", "in", "k"})):
            raise InputError(f"An index takes no search_kwargs {unknown[0]!r}; use filter, in or k.")
        paths = search_kwargs.get("in")
        within = () if paths is None else (_paths(paths),)
        return self.joined(Filter(_conditions(search_kwargs.get("filter")), within))

    def joined(self, other: "Filter") -> "Filter":
        where = dict.fromkeys(self.where + other.where)
        within = dict.fromkeys(self.within + other.within)
        return Filter(tuple(where), tuple(within))

    def on_key(self, key: str | None) -> "Filter":
        """Only what it says of one key."""
        return Filter(tuple(each for each in self.where if each.key == key))

    def holds_for(self, metadata: Mapping[str, Any]) -> bool:
        """Of `where` alone: what `within` names depends on the index's folders."""
        held = set(tags(metadata))
        return all(condition.is_met_by(held) for condition in self.where)


class InForce(NamedTuple):
    """The filter of the question in hand, for an index that is searched from inside someone's own retriever."""

    index_name: str | None  # where the main retriever's index is; None if it is another kind of store
    wanted: Filter


_in_force: ContextVar[tuple[InForce, ...]] = ContextVar("filters_in_force", default=())


def in_force() -> tuple[InForce, ...]:
    """Several, if a retriever asks another graph."""
    return _in_force.get()


@contextmanager
def enforcing(order: InForce) -> Iterator[None]:
    token = _in_force.set((*in_force(), order))
    try:
        yield
    finally:
        _in_force.reset(token)


def misplaced_filter(fields: Mapping[str, Any]) -> str | None:
    """Among someone else's keys, one that looks meant as a filter: `where={"team": "red"}`, but not `where="Oslo"`."""
    for key in ("filter", "filters", "where", "search_kwargs"):
        if fields.get(key) and not isinstance(fields[key], str | int | float):
            return key
    for key in ("context", "config", "configurable"):
        if isinstance(fields.get(key), Mapping) and misplaced_filter(fields[key]):
            return key
    return "in" if fields.get("in") is not None else None


def tags(metadata: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key with its value as text, since a command line has nothing else. A list has each of its values."""
    for key, values in metadata.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, str | int | float | UUID):
                yield key, as_text(value)


def as_text(value: str | float | UUID) -> str:
    if isinstance(value, UUID):
        return str(value)
    return value if isinstance(value, str) else json.dumps(value)


def as_list(given: object) -> list[Any]:
    """A filter's key has one value, or several."""
    return list(given) if isinstance(given, list | tuple | set) else [given]


def is_plain(wanted: object) -> bool:
    """`{"team": "red"}` and `{"team": ["red", "blue"]}` are; `{"year": {"$gt": 2020}}` and a function are not."""
    if not isinstance(wanted, Mapping):
        return False
    return not any(str(key).startswith("$") or isinstance(value, Mapping) for key, value in wanted.items())


def plain_part(filters: Sequence[Any]) -> Filter:
    """Those that we can check ourselves, whatever a retriever does with them."""
    plain = Filter()
    for each in filter(is_plain, filters):
        plain = plain.narrowed({"filter": each})
    return plain


def _conditions(wanted: object) -> tuple[Condition, ...]:
    if wanted is None:
        return ()
    if not isinstance(wanted, Mapping):
        raise InputError(f"A filter must be a mapping, such as {_EXAMPLE}.")
    conditions = []
    for key, given in wanted.items():
        values = as_list(given)
        if str(key).startswith("$") or not all(isinstance(each, str | int | float | UUID) for each in values):
            raise InputError(f"The filter's {key!r} must be text, a number, a UUID or a list, as in {_EXAMPLE}.")
        conditions.append(Condition(str(key), tuple(sorted(map(as_text, values)))))
    return tuple(conditions)


def _paths(given: object) -> tuple[str, ...]:
    paths = as_list(given)
    if not all(isinstance(each, str | os.PathLike) for each in paths):
        raise InputError('`in` must be a path or a list of paths, such as ["hr", "it/vpn.md"].')
    return tuple(sorted(os.fsdecode(each) for each in paths))
