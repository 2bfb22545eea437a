"""Take documents out of the index, by name, by folder or by filter."""

import os
from collections.abc import Sequence
from pathlib import Path

from selfrag.errors import InputError
from selfrag.filters import Filter
from selfrag.index.choices import Remembered
from selfrag.index.documents import labels
from selfrag.index.owners import Owners
from selfrag.index.selection import Selector
from selfrag.index.store import Held, Store
from selfrag.index.tenants import require_pin
from selfrag.outbound import is_url


def chosen(store: Store, names: Sequence[str], wanted: Filter) -> list[Held]:
    """What the names and the filter agree on. With no names, all that the filter lets through."""
    require_pin(store.meta("tenant_key"), wanted)
    selection = Selector(with_set_aside=True).select(store, wanted)
    allowed = [
        each
        for each in store.held_files(selection.files)
        if each.passage is None or selection.has_passage[each.passage]
    ]
    if not names and not allowed:
        raise InputError("No document matches the filter; `selfrag status` shows what the index holds.")
    found = [] if names else allowed
    for name in names:
        found += _named(name, allowed, store, has_a_filter=bool(wanted))
    return found


def remove(store: Store, doomed: Sequence[Held]) -> int:
    """Returns how many files that took passages from."""
    urls_before = {tenant: _urls(store, tenant) for tenant in {each.tenant for each in doomed}}
    store.remove_passages(doomed)
    for tenant, urls in urls_before.items():
        removed = {each.path for each in doomed if each.tenant == tenant} | (urls - _urls(store, tenant))
        _forget_emptied_roots(store, tenant, set(map(Path, removed)))
    return len({each.file for each in doomed})


def _urls(store: Store, tenant: str) -> set[str]:
    """Those that were ingested. Unlike a folder, a sitemap is no part of its pages' paths."""
    return {file.root for file in store.files(tenant).values() if is_url(file.root)}


def _named(name: str, allowed: Sequence[Held], store: Store, *, has_a_filter: bool) -> list[Held]:
    places = {os.path.realpath(Path(name).expanduser()), str(Path(name).absolute())} if name else set()
    folders = tuple(place.rstrip(os.sep) + os.sep for place in places)
    by_name = [each for each in allowed if name in (each.source, each.document_id) or each.path in places]
    inside = [each for each in allowed if each.path.startswith(folders)]
    if is_url(name):  # the pages below it, and those that it lists
        below, listed = name.rstrip("/") + "/", store.files_from(name)
        inside += [each for each in allowed if each.path.startswith(below) or each.file in listed]
    found = by_name + inside
    # A folder is one thing, whatever tags its files have. A document that goes by its name is another.
    namesakes = [each for each in by_name if each.path != name or not inside]
    meanings = {labels(each.metadata) for each in found if each.passage is not None}
    if namesakes and len(meanings) > 1 and not has_a_filter:
        raise InputError(
            f"Several documents go by {name!r}, with different metadata; nothing was removed. Say which with a filter, "
            f"or --where KEY=VALUE. The filter source={name} takes all of that source, and ./NAME is only a folder."
        )
    if not found:
        raise InputError(f"The index holds nothing from {name!r}; `selfrag status` lists what it holds.")
    return found


def _forget_emptied_roots(store: Store, tenant: str, removed: set[Path]) -> None:
    """A path's tags go with its last file, or other files put there later would get them."""
    remembered = Remembered(store, tenant)
    emptied = _with_their_folders(removed) - _with_their_folders({Path(path) for path in store.files(tenant)})
    owners = Owners(store)
    keeps_out = {}
    for root in emptied.intersection(remembered.paths("globs") + remembered.paths("metadata")):
        if root.is_absolute() and not owners.of(root) <= {tenant}:  # such as the folder around a tenant's own
            continue
        own, above = remembered.own_metadata(root), remembered.metadata(root.parent)
        has_tags_of_its_own = any(above.get(key) != value for key, value in own.items())
        keeps_out[root] = has_tags_of_its_own and os.path.lexists(root)
    for root, keep_out in keeps_out.items():
        remembered.forget(root, keep_out=keep_out)


def _with_their_folders(paths: set[Path]) -> set[Path]:
    found = set(paths)
    for folder in {path.parent for path in paths}:
        found.update([folder, *folder.parents])
    return found
