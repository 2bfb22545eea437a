"""What was chosen for each path that was ingested. It holds until it is given again."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from selfrag.index.store import Store

# "link": where the path led last time. "kept out": the folder was removed, and the one above it must not bring it back.
Kind = Literal["globs", "metadata", "link", "kept out"]


class Given(NamedTuple):
    """None leaves the last choice as it is."""

    include: list[str] | None = None
    exclude: list[str] | None = None
    metadata: dict[str, Any] | None = None


class Globs(NamedTuple):
    include: list[str]
    exclude: list[str]


class Remembered:
    """One tenant's choices."""

    def __init__(self, store: Store, tenant: str) -> None:
        self._db, self._tenant = store.db, tenant
        self._values: dict[Kind, dict[Path, Any]] = {"globs": {}, "metadata": {}, "link": {}, "kept out": {}}
        for kind, path, value in self._db.execute("SELECT kind, path, value FROM choices WHERE tenant = ?", [tenant]):
            self._values[kind][Path(json.loads(path))] = os.fsdecode(value) if kind == "link" else json.loads(value)

    def paths(self, kind: Kind) -> list[Path]:
        return list(self._values[kind])

    def globs(self, path: Path, given: Given | None = None) -> Globs:
        include, exclude = self._values["globs"].get(path, ([], []))
        if given and given.include is not None:
            include = given.include
        if given and given.exclude is not None:
            exclude = given.exclude
        return Globs(include, exclude)

    def own_metadata(self, path: Path) -> dict[str, Any]:
        return dict(self._values["metadata"].get(path, {}))

    def metadata(self, path: Path) -> dict[str, Any]:
        """That given for the path and for each folder above it, of which the nearest wins."""
        found: dict[str, Any] = {}
        for place in [*reversed(path.parents), path]:
            found |= self._values["metadata"].get(place, {})
        return found

    def link(self, path: Path) -> str:
        return str(self._values["link"].get(path, ""))

    def remember(self, root: Path, given: Given) -> None:
        with self._db:
            self._set("globs", root, list(self.globs(root, given)))
            if given.metadata is not None:
                self._set("metadata", root, given.metadata)
            self._unset("kept out", root)

    def remember_link(self, path: Path, target: str) -> None:
        with self._db:
            self._set("link", path, target)

    def carry_over(self, old: Path, new: Path) -> None:
        """To a folder's new name, with what was chosen for the folders inside it."""
        with self._db:
            for kind in ("globs", "metadata", "kept out"):
                for path, value in list(self._values[kind].items()):
                    if path.is_relative_to(old):
                        self._set(kind, new / path.relative_to(old), value)

    def forget(self, path: Path, *, keep_out: bool) -> None:
        """Its patterns stay, if it has any: what they left out must not come in with the next ingest."""
        with self._db:
            self._unset("metadata", path)
            if not any(self.globs(path)):
                self._unset("globs", path)
            if keep_out:
                self._set("kept out", path, True)

    def share_out(self, owner_of: Callable[[dict[str, Any]], str | None]) -> None:
        """Give each choice to the tenant that its path's metadata names, or else to all. The caller commits."""
        everyone = [tenant for (tenant,) in self._db.execute("SELECT DISTINCT tenant FROM files")]
        rows = self._db.execute("SELECT kind, path, value FROM choices WHERE tenant = ?", [self._tenant]).fetchall()
        self._db.execute("DELETE FROM choices WHERE tenant = ?", [self._tenant])
        for kind, path, value in rows:
            owner = owner_of(self.metadata(Path(json.loads(path))))
            for tenant in [owner] if owner else everyone:
                self._db.execute("INSERT INTO choices VALUES (?, ?, ?, ?)", [tenant, kind, path, value])

    def _set(self, kind: Kind, path: Path, value: Any) -> None:
        if self._values[kind].get(path) != value:
            stored = os.fsencode(value) if kind == "link" else json.dumps(value)
            self._db.execute("REPLACE INTO choices VALUES (?, ?, ?, ?)", [*self._key(kind, path), stored])
            self._values[kind][path] = value

    def _unset(self, kind: Kind, path: Path) -> None:
        if self._values[kind].pop(path, None) is not None:
            self._db.execute("DELETE FROM choices WHERE (tenant, kind, path) = (?, ?, ?)", self._key(kind, path))

    def _key(self, kind: Kind, path: Path) -> list[str]:
        return [self._tenant, kind, json.dumps(str(path))]  # as JSON, since a path need not be valid text


def claimed_paths(store: Store, key: str | None) -> dict[Path, set[str]]:
    """Each path that was ingested in the name of a tenant, with those tenants."""
    claimed: dict[Path, set[str]] = {}
    for tenant, path, value in store.db.execute("SELECT tenant, path, value FROM choices WHERE kind = 'metadata'"):
        if key in json.loads(value):
            claimed.setdefault(Path(json.loads(path)), set()).add(tenant)
    return claimed


def kept_out(store: Store) -> set[Path]:
    return {Path(json.loads(path)) for (path,) in store.db.execute("SELECT path FROM choices WHERE kind = 'kept out'")}
