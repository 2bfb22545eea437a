"""Which sources a filter's `in` names."""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from selfrag.errors import InputError
from selfrag.outbound import is_url


class Origin(NamedTuple):
    source: str | None
    root: str  # the path that was ingested; empty for a document that was handed over in Python


def within(paths: Iterable[str], origins: Collection[Origin]) -> set[Origin]:
    """Those of `origins` that are at or under any of the paths."""
    found: set[Origin] = set()
    for path in paths:
        if _could_be_a_name(path):
            found |= _named_by(path, origins)
    return found


def _could_be_a_name(path: str) -> bool:
    """No file's name is empty, or holds a NUL or a character that the file system cannot encode."""
    try:
        return bool(path) and b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:
        return False


def _named_by(path: str, origins: Collection[Origin]) -> set[Origin]:
    if is_url(path):  # a sitemap names the pages that it lists
        return _under(path, origins) | {each for each in origins if each.root == path.partition("#")[0]}
    from_here = os.path.realpath(os.path.expanduser(path))  # noqa: PTH111 - Path raises for ~nobody
    found = _under(path, origins) | _under(from_here, origins)
    if _is_anchored(path):
        return found
    meanings = [found] if found or os.path.lexists(from_here) else []
    for place in _from_roots(path, {each.root for each in origins if each.root}):
        if _slashed(place) != _slashed(from_here) and (there := _under(place, origins)):
            meanings.append(there)
    if len(meanings) > 1:
        raise InputError(f"{path!r} names more than one file or folder; give more of its path, or start it with ./")
    return meanings[0] if meanings else set()


def _from_roots(path: str, roots: Iterable[str]) -> set[str]:
    """With the root /srv/acme, both `hr` and `acme/hr` are /srv/acme/hr."""
    places = set()
    for root in map(_slashed, roots):
        above, _, name = root.rpartition("/")
        places.add(f"{root}/{_slashed(path)}")
        if _slashed(path).partition("/")[0] == name:
            places.add(f"{above}/{_slashed(path)}")
    return places


def _is_anchored(path: str) -> bool:
    """It says where it starts, as /srv, ./hr, ~/hr and a URL do."""
    start = _slashed(path).partition("/")[0]
    return start in ("", ".", "..") or start.startswith("~") or start.endswith(":")


def _under(place: str, origins: Iterable[Origin]) -> set[Origin]:
    folder = f"{_slashed(place)}/"
    return {each for each in origins if each.source and f"{_slashed(each.source)}/".startswith(folder)}


def _slashed(path: str) -> str:
    return path.replace("\\", "/").rstrip("/")
