"""Whose a path is, in an index with a tenant key. A path on disk has one owner, and a URL may have several."""

import json
from collections.abc import Sequence
from pathlib import Path

from selfrag.errors import InputError
from selfrag.index.choices import Given, Remembered
from selfrag.index.roots import Root
from selfrag.index.store import NO_TENANT, Store
from selfrag.index.tenants import one_value, tenant_of


class Owners:
    def __init__(self, store: Store) -> None:
        key = store.meta("tenant_key")
        self._named: dict[Path, set[str]] = {path: set() for path in Remembered(store).paths("kept out")}
        for path, metadata in store.db.execute("SELECT path, value FROM choices WHERE kind = 'metadata'"):
            if tenant := one_value(json.loads(metadata).get(key)):
                self._named.setdefault(Path(json.loads(path)), set()).add(tenant)

    def of(self, path: Path) -> set[str]:
        """Those that it, or else the nearest folder above it, was ingested for. A path that is kept out has none."""
        return self._named.get(self.deciding(path) or path, set())

    def deciding(self, path: Path) -> Path | None:
        return next((place for place in (path, *path.parents) if place in self._named), None)


def by_tenant(store: Store, named: Sequence[Root], given: Given) -> dict[str, list[Root]]:
    """Whose each root is: the metadata says, or else the one tenant that it was ingested for."""
    key = store.meta("tenant_key")
    if not key:
        return {NO_TENANT: list(named)} if named else {}
    owners = Owners(store)
    grouped: dict[str, list[Root]] = {}
    for root in named:
        earlier = owners.of(root.real)
        if given.metadata is None and len(earlier) == 1:
            (tenant,) = earlier
        else:
            tenant = tenant_of(key, given.metadata or {})
        if root.real.is_absolute() and _has_anothers_files(store, owners, root.real, tenant):
            raise InputError(
                f"{root.given!r} holds documents of another {key}, and a path has one owner; nothing was ingested. "
                f"To hand it over, remove it first: selfrag remove PATH --where {key}=OWNER. To share it, ingest it "
                f"for a {key} such as 'public', and name both in the filter."
            )
        grouped.setdefault(tenant, []).append(root)
    return grouped


def _has_anothers_files(store: Store, owners: Owners, root: Path, tenant: str) -> bool:
    """Leaving aside the folders inside it that have an owner of their own, which stay as they are."""
    for path in store.paths_of_other_tenants(tenant, root):
        deciding = owners.deciding(path)
        if deciding is None or root not in deciding.parents:
            return True
    return False
