"""A caller's order about which passages may be seen. Filters only add up, so a later one cannot widen an earlier."""

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from selfrag.errors import InputError

_ANYWHERE = "\0"  # no path has it
_EXAMPLE = '{"team": "red"} or {"team": ["red", "blue"]}'


class Filter(NamedTuple):
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each key with its values, of which any will do
    within: tuple[tuple[str, ...], ...] = ()  # each a set of files or folders, of which any will do

    def __bool__(self) -> bool:
        return bool(self.where or self.within)

    def narrowed(self, search_kwargs: Mapping[str, Any]) -> "Filter":
        if unknown := sorted(search_kwargs.keys() - {"filter", "in", "k"}):
            raise InputError(f"An index takes no search_kwargs {unknown[0]!r}; use filter, in or k.")
        wanted, paths = search_kwargs.get("filter"), search_kwargs.get("in")
        if not isinstance(wanted, Mapping | None):
            raise InputError(f"A filter must be a mapping, such as {_EXAMPLE}.")
        where = [(str(key), tuple(sorted(_checked(key, values)))) for key, values in (wanted or {}).items()]
        paths = [paths] if isinstance(paths, str | os.PathLike) else paths
        within = [] if paths is None else [tuple(sorted(map(os.fspath, paths)))]
        return Filter((*self.where, *where), (*self.within, *within))

    def admits(self, source: str | None, metadata: Mapping[str, Any]) -> bool:
        held = set(tags({**metadata, "source": source}))
        is_tagged = all(any((key, value) in held for value in values) for key, values in self.where)
        return is_tagged and all(is_within(source, spellings(paths)) for paths in self.within)


def tags(metadata: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Values are compared as text, since a command line has nothing else. A list has each of its values."""
    for key, values in metadata.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, str | int | float):
                yield key, value if isinstance(value, str) else json.dumps(value)


def spellings(paths: tuple[str, ...]) -> set[str]:
    """A path as it was given, which may be a URL, and as it is from here. One that is not here may start anywhere."""
    given = [each for each in paths if each and "\0" not in each]
    resolved = [os.path.realpath(os.path.expanduser(each)) for each in given]  # noqa: PTH111 - Path raises for ~nobody
    loose = [_ANYWHERE + each for each, path in zip(given, resolved, strict=True) if not os.path.lexists(path)]
    return {each.replace("\\", "/").rstrip("/") for each in (*given, *resolved, *loose)}


def is_within(source: str | None, paths: set[str]) -> bool:
    path = f"/{source}/".replace("\\", "/")
    return bool(source) and any(
        f"/{each[1:]}/" in path if each.startswith(_ANYWHERE) else path.startswith(f"/{each}/") for each in paths
    )


def _checked(key: object, values: object) -> Iterator[str]:
    listed = list(values) if isinstance(values, list | tuple | set) else [values]
    if str(key).startswith("$") or not all(isinstance(each, str | int | float) for each in listed):
        raise InputError(f"The filter's {key!r} must be text, a number or a list of those, as in {_EXAMPLE}.")
    return (text for _, text in tags({"": listed}))
