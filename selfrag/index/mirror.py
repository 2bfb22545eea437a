"""A replica's own copy of what is published on a Chroma server. It is an ordinary index, and is read as one."""

import json
import sqlite3
import zlib
from collections.abc import Container, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from filelock import FileLock

from selfrag.errors import StorageError
from selfrag.index import database, file_copy, old_records
from selfrag.index.chroma_records import Record, by_whole, joined, name_of, passage_name
from selfrag.index.chroma_server import ChromaServer, Opened
from selfrag.index.file_copy import FileCopy
from selfrag.index.publishing import SHARED_META
from selfrag.index.store import Store
from selfrag.index.stored_passages import text_digest
from selfrag.private import private_file, private_folder
from selfrag.settings import settings

_FIRST_FORMAT_WITH_FILES = 3
_FILES_AT_A_TIME = 50
_LOCK = "mirror.lock"
_OWN_FILES = (*(database.FILE_NAME + ending for ending in ("", "-wal", "-shm", "-journal")), _LOCK)


class _Gone(Exception):
    """Records went while they were being copied."""


class Mirror:
    def __init__(self, server: ChromaServer) -> None:
        configured = settings()
        mirrors = configured.chroma_mirror or configured.cache / "mirrors"
        self.folder = mirrors.expanduser().resolve() / text_digest(server.name).hex()
        self.name, self._server = server.name, server
        self._edition = ""  # the last that this process found in the folder

    def catch_up(self) -> None:
        """Asks the server every time, so that nothing is read here once it has been removed there."""
        if self._open().edition == self._edition and (self.folder / database.FILE_NAME).is_file():
            return
        with database.explained_failures(self.folder):
            private_folder(self.folder, _OWN_FILES)
            private_file(self.folder / database.FILE_NAME)
            with FileLock(self.folder / _LOCK, mode=0o600), database.writing(self.folder) as db:
                self._edition = self._copy_the_latest(Store(db))
                database.erase_removed_text(db)

    def original(self, path: str, stamp: str) -> bytes | None:
        """The file as it was indexed. Originals stay on the server until they are asked for."""
        collection, name = self._open().id, name_of("original", path, stamp)
        ids = by_whole(self._server.ids(collection, [{"whole": name}])).get(name, [])
        try:
            pieces = self._fetch(collection, ids, "documents")
            return joined(pieces[each] for each in ids)
        except (_Gone, zlib.error):
            return None

    def _open(self) -> Opened:
        opened = self._server.open()
        if opened.metadata.get("format", database.FORMAT + 1) > database.FORMAT:
            raise StorageError(f"{self.name} is not an index that this selfrag can read; publish it, or upgrade.")
        return opened

    def _copy_the_latest(self, store: Store) -> str:
        """In one transaction, so that a question sees one edition or the other. Returns the edition."""
        opened = self._open()
        while store.meta("edition") != opened.edition:
            try:
                with store.db:
                    self._copy(store, opened)
            except _Gone:
                tried, opened = opened, self._open()
                if opened.edition == tried.edition:
                    raise StorageError(
                        f"Records are missing from {self.name}; delete that collection, and run `selfrag ingest`."
                    ) from None
        return opened.edition

    def _copy(self, store: Store, opened: Opened) -> None:
        if opened.metadata["format"] < _FIRST_FORMAT_WITH_FILES:
            self._copy_old_records(store, opened)
        else:
            self._copy_files(store, opened)
        _set_meta(store.db, {key: opened.metadata.get(key) for key in SHARED_META} | {"edition": opened.edition})
        store.advance()

    def _copy_files(self, store: Store, opened: Opened) -> None:
        """Only those that are new or have changed."""
        published = by_whole(self._listed(opened, [{"kind": "file"}]))
        kept = _keep_only(store, published)
        new = [name for name in published if name not in kept]
        for start in range(0, len(new), _FILES_AT_A_TIME):
            batch = {name: published[name] for name in new[start : start + _FILES_AT_A_TIME]}
            copies = dict(self._file_copies(opened.id, batch))
            vectors = self._vectors(opened.id, copies.values())
            for name, copy in copies.items():
                file_copy.write(store.db, name, copy, vectors)

    def _copy_old_records(self, store: Store, opened: Opened) -> None:
        ids = self._listed(opened, [])
        records = self._fetch(opened.id, ids, "documents", "metadatas", "embeddings")
        vectors = {old_records.vector_key(record): _packed(record) for record in records.values()}
        _keep_only(store, ())
        for copy in old_records.files_of(records[name] for name in ids):
            file_copy.write(store.db, "", copy, vectors)

    def _listed(self, opened: Opened, conditions: list[dict[str, Any]]) -> list[str]:
        """The ids of this edition's records. They come in pages, which shift if a publish deletes any meanwhile."""
        ids = self._server.ids(opened.id, conditions + opened.in_this_edition)
        if self._open().edition != opened.edition:
            raise _Gone
        return ids

    def _file_copies(self, collection: str, wholes: dict[str, list[str]]) -> Iterator[tuple[str, FileCopy]]:
        pieces = self._fetch(collection, list(chain(*wholes.values())), "documents")
        for name, ids in wholes.items():
            try:
                yield name, json.loads(joined(pieces[each] for each in ids))
            except zlib.error:
                raise _Gone from None

    def _vectors(self, collection: str, copies: Iterable[FileCopy]) -> dict[str, bytes]:
        """By each passage's "vector"."""
        holders: dict[str, str] = {}
        for copy in copies:
            holders |= {passage["vector"]: passage_name(copy, passage) for passage in copy["passages"]}
        records = self._fetch(collection, list(holders.values()), "embeddings")
        return {key: _packed(records[name]) for key, name in holders.items()}

    def _fetch(self, collection: str, ids: list[str], *include: str) -> dict[str, Record]:
        records = {record.id: record for record in self._server.records(collection, ids, include)}
        if records.keys() != set(ids):
            raise _Gone
        return records


def _keep_only(store: Store, names: Container[str]) -> set[str]:
    """Delete every file that is not among `names`. Returns the names of those that are left."""
    kept = set()
    for file_id, name in store.db.execute("SELECT id, digest FROM files").fetchall():
        if name in names:
            kept.add(name)
        else:
            file_copy.delete(store.db, file_id)
            store.note_text_to_erase()
    store.vectors.drop_unused()
    return kept


def _set_meta(db: sqlite3.Connection, values: dict[str, Any]) -> None:
    """None takes a key away. The caller commits."""
    for key, value in values.items():
        if value is None:
            db.execute("DELETE FROM meta WHERE key = ?", [key])
        else:
            db.execute("REPLACE INTO meta VALUES (?, ?)", [key, value])


def _packed(record: Record) -> bytes:
    return np.array(record.vector, np.float32).tobytes()
