"""Copy an index to a Chroma server.

Each record names the editions that it is part of, and the collection names the one that is current. A publish adds
the next edition beside it and then changes that name, so a replica sees the old edition or the new, whole.
"""

import json
from collections.abc import Iterator
from typing import Any

from selfrag.errors import StorageError
from selfrag.index import catalogue, file_copy
from selfrag.index.chroma_records import Record, by_whole, name_of, passage_name, passage_record, pieces_of
from selfrag.index.chroma_server import BATCH, ChromaServer, Editions
from selfrag.index.database import FORMAT
from selfrag.index.file_copy import FileCopy
from selfrag.index.store import Store
from selfrag.outbound import announce
from selfrag.settings import settings

OPEN = 2**31 - 1  # the last edition of a record that is still current
SHARED_META = ("embedder", "dimensions", "embedder_url", "tenant_key")  # what a replica must know of the whole index


def publish(server: ChromaServer, store: Store, replace: bool) -> None:
    """`replace` allows it to take the place of another index's copy."""
    collection, before = server.open(create=True)
    held = server.editions(collection)
    if held:
        _check_it_is_ours(server, before, store, replace)
    announce(server.host)
    store.set_meta("published_at", server.name)
    current = before.get("edition", 0)
    after = _collection_metadata(store) | {"edition": current}
    if "edition" not in before:  # format 1 had no editions: its records become edition 0
        server.set_editions(collection, list(held), 0, OPEN)
        server.describe_as(collection, after | before | {"edition": 0})
        held = dict.fromkeys(held, Editions(0, OPEN))
    has_changed = _stage(server, store, collection, held, current)
    if has_changed or before != after:
        current += 1
        server.describe_as(collection, after | {"edition": current})
    outdated = [name for name, editions in server.editions(collection).items() if editions.last < current]
    server.delete(collection, outdated)


def _check_it_is_ours(server: ChromaServer, published: dict[str, Any], store: Store, replace: bool) -> None:
    if published.get("index") != store.meta("id") and not replace:
        raise StorageError(
            f"{server.name} holds another index; set SELFRAG_CHROMA_COLLECTION to a new name, "
            "or pass --replace-published to replace it."
        )
    if published.get("embedder") != store.meta("embedder"):
        raise StorageError(
            f"{server.name} was embedded with {published.get('embedder')}, not {store.meta('embedder')}; "
            "set SELFRAG_CHROMA_COLLECTION to a new name."
        )


def _stage(server: ChromaServer, store: Store, collection: str, held: dict[str, Editions], current: int) -> bool:
    """Make edition `current` + 1, whatever an interrupted publish has left. Returns whether anything changed."""
    live = {name for name, editions in held.items() if editions.first <= current <= editions.last}
    edition = _NextEdition(store, live)
    batch: list[Record] = []
    for record in edition.new_records():
        batch.append(record)
        if len(batch) == BATCH:
            server.add(collection, batch, Editions(current + 1, OPEN))
            batch = []
    if batch:
        server.add(collection, batch, Editions(current + 1, OPEN))
    wanted = edition.ids
    leftovers = [name for name, editions in held.items() if editions.first > current and name not in wanted]
    server.delete(collection, leftovers)
    closed_too_soon = [name for name in live & wanted if held[name].last != OPEN]
    server.set_editions(collection, closed_too_soon, None, OPEN)
    server.set_editions(collection, list(live - wanted), None, current)
    return wanted != live


class _NextEdition:
    """The records of the index as it is now. `live` are the ids of those that the server has."""

    def __init__(self, store: Store, live: set[str]) -> None:
        self._store, self._live = store, live
        self._live_pieces = by_whole(live)
        self._dimensions = store.meta("dimensions")
        self._with_originals = settings().chroma_originals
        self.ids: set[str] = set()  # of all its records, once `new_records` has ended

    def new_records(self) -> Iterator[Record]:
        if not self._dimensions:  # no file has ever had any text
            return
        for copy in file_copy.read_all(self._store.db):
            yield from self._passages(copy)
            yield from self._original(copy)
            content = json.dumps(copy).encode()
            name = name_of("file", self._store.meta("embedder"), content)
            if not self._keeps(name):
                yield from self._pieces(name, content)

    def _passages(self, copy: FileCopy) -> Iterator[Record]:
        for passage in copy["passages"]:
            if self._is_new(passage_name(copy, passage)):
                vector = self._store.vectors.of_digest(bytes.fromhex(passage["vector"]))
                yield passage_record(copy, passage, vector.tolist())

    def _original(self, copy: FileCopy) -> list[Record]:
        """Its new pieces. If it is not to be had, the copy loses its stamp, which tells a replica so."""
        file = copy["file"]
        if self._with_originals and file["root"] and copy["passages"]:
            name = name_of("original", file["path"], file["stamp"])
            if self._keeps(name):
                return []
            if original := catalogue.open_unchanged(file["path"], file["stamp"]):
                with original:
                    return self._pieces(name, original.read())
        file["stamp"] = ""
        return []

    def _keeps(self, whole: str) -> bool:
        """Whether the server has it already. If so, its pieces count among `ids`."""
        self.ids.update(self._live_pieces.get(whole, []))
        return whole in self._live_pieces

    def _pieces(self, whole: str, content: bytes) -> list[Record]:
        return [piece for piece in pieces_of(whole, content, self._dimensions) if self._is_new(piece.id)]

    def _is_new(self, name: str) -> bool:
        """Also counts it among `ids`."""
        is_new = name not in self._live and name not in self.ids
        self.ids.add(name)
        return is_new


def _collection_metadata(store: Store) -> dict[str, Any]:
    shared = {key: store.meta(key) for key in SHARED_META if store.meta(key) is not None}
    return shared | {"format": FORMAT, "index": store.meta("id")}
