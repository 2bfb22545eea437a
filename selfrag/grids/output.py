"""A grid's file, and the journal beside it: each finished cell, and a hash of each file that was written."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from selfrag.errors import InputError
from selfrag.grids.cells import GridCell, GridRow
from selfrag.grids.sheet import FORMATS, lines_of
from selfrag.private import private_file, private_folder

JOURNALS = ".selfrag-grid"  # a folder, which an ingest passes over since it is hidden


class Output:
    def __init__(self, path: str | os.PathLike[str], *, overwrite: bool, fresh: bool) -> None:
        """A file that cannot or may not be written fails now, and not after paid answers."""
        self.path = Path(os.path.expanduser(path))  # noqa: PTH111 - Path raises for ~nobody
        if self.path.suffix.lower() not in FORMATS:
            raise InputError(f"A grid cannot be written as {self.path}; end the name with .csv or .xlsx.")
        self._journal = self.path.parent / JOURNALS / f"{self.path.name}.jsonl"
        self._overwrite, self._lock = overwrite, Lock()
        self.cells: dict[str, GridCell] = {}  # by key
        self._written: set[str] = set()
        with self._explained_failures():
            self._read_journal()
            self._refuse_anothers_file()
            private_folder(self._journal.parent, [self._journal.name])
            private_file(self._journal)
            if fresh:
                self._keep_only([])

    def remember(self, key: str, cell: GridCell) -> None:
        with self._lock, self._explained_failures():
            self.cells[key] = cell
            self._append({"key": key, "cell": cell})

    def write(self, rows: Sequence[GridRow], keys: Iterable[str]) -> None:
        """Replace the file. The journal then keeps only the cells of `keys`, so no removed document's text lingers."""
        content = FORMATS[self.path.suffix.lower()](lines_of(rows))
        with self._explained_failures():
            self._refuse_anothers_file()  # it may have been edited meanwhile
            self._written.add(_hash(content))
            self._keep_only(keys)
            _replace(self.path, content)

    def _refuse_anothers_file(self) -> None:
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{self.path} is not a file; name a file for the grid.")
        if self.path.exists() and not self._overwrite:
            content = self.path.read_bytes()
            if content and _hash(content) not in self._written:
                raise InputError(
                    f"{self.path} was not written by a grid, or has been edited since; "
                    "name another file, or replace it with --overwrite (overwrite=True)."
                )

    def _read_journal(self) -> None:
        lines = self._journal.read_bytes().splitlines() if self._journal.exists() else []
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):  # a kill can leave half a line
                entry = json.loads(line)
                if "written" in entry:
                    self._written.update(entry["written"])
                else:
                    self.cells[entry["key"]] = entry["cell"]

    def _append(self, entry: object) -> None:
        with self._journal.open("a", encoding="utf-8") as file:
            file.write("\n" + json.dumps(entry))  # the break comes first, to end any half-written line

    def _keep_only(self, keys: Iterable[str]) -> None:
        self.cells = {key: self.cells[key] for key in keys if key in self.cells}
        entries: list[object] = [{"written": sorted(self._written)}]
        entries += [{"key": key, "cell": cell} for key, cell in self.cells.items()]
        _replace(self._journal, "\n".join(map(json.dumps, entries)).encode())

    @contextmanager
    def _explained_failures(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path} ({error.strerror}); close it if it is open, or name another file."
            ) from None


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _replace(path: Path, content: bytes) -> None:
    """In one step, so that a kill leaves the earlier file whole. A temporary file is for its owner alone."""
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)
