"""Copy an index to a Chroma server.

Each record names the editions that it is part of, and the collection names the one that is current. A publish adds
the next edition beside it and then changes that name, so a replica sees the old edition or the new, whole.
"""

from itertools import islice
from typing import Any

from selfrag.errors import StorageError
from selfrag.filters import Filter
from selfrag.index import catalogue
from selfrag.index.chroma_records import Record
from selfrag.index.chroma_server import BATCH, ChromaServer, Editions
from selfrag.index.database import FORMAT
from selfrag.index.selection import Selector
from selfrag.index.store import Store
from selfrag.index.stored_passages import text_digest
from selfrag.outbound import announce

OPEN = 2**31 - 1  # the last edition of a record that is still current
MAX_SUBJECT_BYTES = 1000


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
    if before != after:
        if "edition" not in before:  # format 1 had no editions: its records become edition 0
            server.set_editions(collection, list(held), 0, OPEN)
            server.describe_as(collection, after | {"version": ""} | before | {"edition": 0})
            held = dict.fromkeys(held, Editions(0, OPEN))
        _stage(server, store, collection, held, current)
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
    if published["embedder"] != store.meta("embedder"):
        raise StorageError(
            f"{server.name} was embedded with {published['embedder']}, not {store.meta('embedder')}; "
            "set SELFRAG_CHROMA_COLLECTION to a new name."
        )


def _stage(server: ChromaServer, store: Store, collection: str, held: dict[str, Editions], current: int) -> None:
    """Make edition `current` + 1, whatever an interrupted publish has left, and leave `current` as it is."""
    live = {name for name, editions in held.items() if editions.first <= current <= editions.last}
    wanted = _add_missing(server, store, collection, live, Editions(current + 1, OPEN))
    leftovers = [name for name, editions in held.items() if editions.first > current and name not in wanted]
    server.delete(collection, leftovers)
    closed_too_soon = [name for name in live & wanted if held[name].last != OPEN]
    server.set_editions(collection, closed_too_soon, None, OPEN)
    server.set_editions(collection, list(live - wanted), None, current)


def _add_missing(server: ChromaServer, store: Store, collection: str, live: set[str], editions: Editions) -> set[str]:
    """Add each passage that is not among the `live` records. Returns the record ids of all passages."""
    wanted: set[str] = set()
    remaining = iter(store.vectors.by_passage().items())
    while vector_ids := dict(islice(remaining, BATCH)):
        roots = store.root_of_each(vector_ids)
        records, their_vectors = [], []
        for number, passage in store.passages(vector_ids).items():
            record = Record(passage, roots[number])
            passage["id"] = text_digest(repr(record)).hex()[:16]  # so a new date or new metadata makes a new record
            if passage["id"] not in live and passage["id"] not in wanted:
                records.append(record)
                their_vectors.append(vector_ids[number])
            wanted.add(passage["id"])
        if records:
            server.add(collection, records, [each.tolist() for each in store.vectors.read(their_vectors)], editions)
    return wanted


def _collection_metadata(store: Store) -> dict[str, Any]:
    """What a replica needs to know of the whole index. With a tenant key, no titles: nobody may see them all."""
    described = catalogue.described(catalogue.listing(store, Selector().select(store, Filter())), store.version())
    subject = "" if store.meta("tenant_key") else described["subject"]
    metadata = {key: store.meta(key) or "" for key in ("embedder", "dimensions", "tenant_key")}
    if store.meta("embedder_url") is not None:
        metadata["embedder_url"] = store.meta("embedder_url")
    return metadata | {
        "format": FORMAT,
        "index": store.meta("id"),
        "subject": subject.encode()[:MAX_SUBJECT_BYTES].decode(errors="ignore"),
        "version": described["version"],
        "unread_files": described["unread_files"],
    }
