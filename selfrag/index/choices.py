"""What was chosen for each path that was ingested. It holds until it is given again."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from selfrag.filters import as_text
from selfrag.index.store import NO_TENANT, Store

Kind = Literal[
    "globs",
    "metadata",
    "led to",  # where a path through a link led last time
    "link",  # the same, if the files there came in by that link alone
    "kept out",  # the folder above must not bring this path in; the value is a reason to report, or True
    "inode",  # by which it is known after a rename
]


class Given(NamedTuple):
    """None leaves the last choice as it is."""

    include: list[str] | None = None
    exclude: list[str] | None = None
    metadata: dict[str, Any] | None = None


class Globs(NamedTuple):
    include: list[str]
    exclude: list[str]


class Remembered:
    """A path on disk has one set of choices. A URL has a set for each tenant, and these are `tenant`'s."""

    def __init__(self, store: Store, tenant: str = NO_TENANT) -> None:
        self._db, self._tenant, self._tenant_key = store.db, tenant, store.meta("tenant_key")
        self._values: dict[Kind, dict[Path, Any]] = {kind: {} for kind in get_args(Kind)}
        rows = self._db.execute("SELECT kind, path, value FROM choices WHERE tenant IN (?, ?)", [NO_TENANT, tenant])
        for kind, path, value in rows:
            self._values[kind][Path(json.loads(path))] = os.fsdecode(value) if kind == "link" else json.loads(value)

    def paths(self, kind: Kind) -> list[Path]:
        return list(self._values[kind])

    def value(self, kind: Kind, path: Path) -> Any:
        return self._values[kind].get(path)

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
        """That given for the path and for each folder above it, of which the nearest wins. No tenant gets another's."""
        found: dict[str, Any] = {}
        for place in [*reversed(path.parents), path]:
            own = self._values["metadata"].get(place, {})
            if differ(found, own, keys=[self._tenant_key]):
                found = {}
            found |= own
        return found

    def remember(self, root: Path, given: Given) -> None:
        with self._db:
            self._set("globs", root, list(self.globs(root, given)))
            if given.metadata is not None:
                self._set("metadata", root, given.metadata)
            self._unset("kept out", root)

    def note(self, kind: Kind, values: Mapping[Path, Any]) -> None:
        """None forgets a value."""
        with self._db:
            for path, value in values.items():
                if value is None:
                    self._unset(kind, path)
                else:
                    self._set(kind, path, value)

    def carry_over(self, old: Path, new: Path, kinds: Sequence[Kind] = ("globs", "metadata", "kept out")) -> None:
        """To a folder's new name, with what was chosen for the folders inside it."""
        with self._db:
            for kind in kinds:
                for path, value in list(self._values[kind].items()):
                    if path.is_relative_to(old):
                        self._set(kind, new / path.relative_to(old), value)

    def drop(self, folder: Path) -> None:
        """All that was chosen for a folder that has gone elsewhere, and for those inside it."""
        for kind in ("globs", "metadata", "kept out", "inode"):
            self.note(kind, {path: None for path in self.paths(kind) if path.is_relative_to(folder)})

    def forget(self, path: Path, *, keep_out: bool) -> None:
        """Its patterns stay, if it has any: what they left out must not come in with the next ingest."""
        with self._db:
            self._unset("metadata", path)
            if not any(self.globs(path)):
                self._unset("globs", path)
            if keep_out:
                self._set("kept out", path, True)
            else:
                self._unset("inode", path)

    def share_out(self, owner_of: Callable[[dict[str, Any]], str | None]) -> None:
        """Give each URL's choices to the tenant that its metadata names. The others stay. The caller commits."""
        for url in {*self.paths("globs"), *self.paths("metadata")}:
            owner = owner_of(self.metadata(url))
            if owner and not url.is_absolute():
                self._db.execute("UPDATE choices SET tenant = ? WHERE path = ?", [owner, json.dumps(str(url))])

    def _set(self, kind: Kind, path: Path, value: Any) -> None:
        if self._values[kind].get(path) != value:
            stored = os.fsencode(value) if kind == "link" else json.dumps(value)
            self._db.execute("REPLACE INTO choices VALUES (?, ?, ?, ?)", [*self._key(kind, path), stored])
            self._values[kind][path] = value

    def _unset(self, kind: Kind, path: Path) -> None:
        if self._values[kind].pop(path, None) is not None:
            self._db.execute("DELETE FROM choices WHERE (tenant, kind, path) = (?, ?, ?)", self._key(kind, path))

    def _key(self, kind: Kind, path: Path) -> list[str]:
        tenant = NO_TENANT if path.is_absolute() else self._tenant
        return [tenant, kind, json.dumps(str(path))]  # as JSON, since a path need not be valid text


def differ(one: Mapping[str, Any], other: Mapping[str, Any], keys: Iterable[str]) -> bool:
    """Whether both have one of the keys, with different values."""
    return any(key in one and key in other and as_text(one[key]) != as_text(other[key]) for key in keys)
