"""An index's copy on a Chroma server, for replicas that have no index of their own.

Each record names the editions that it is part of, and the collection names the one that is current. A publish adds
the next edition beside it and then changes that name, so a replica sees the old edition or the new, whole.
"""

import json
from itertools import islice
from typing import Any

import numpy as np

from selfrag.errors import StorageError
from selfrag.filters import Filter
from selfrag.index import catalogue
from selfrag.index.chroma_server import BATCH, ChromaServer, Record, condition, tag_key
from selfrag.index.database import FORMAT
from selfrag.index.embedder_choice import EmbedderChoice, Recorded
from selfrag.index.paths import Origin, within
from selfrag.index.selection import Selector
from selfrag.index.store import Store, text_digest
from selfrag.outbound import announce
from selfrag.records import Collection, Passage

OPEN = 2**31 - 1  # the last edition of a record that is still current
MAX_SUBJECT_BYTES = 1000


class Published:
    def __init__(self, url: str, embedders: EmbedderChoice) -> None:
        self._server, self._embedders = ChromaServer(url), embedders
        self.name = self._server.name
        self._places: tuple[str, list[Record]] = "", []

    def publish(self, store: Store, replace: bool) -> None:
        collection, before = self._server.open(create=True)
        held = dict(self._server.editions(collection))
        if held and before.get("index") != store.meta("id") and not replace:
            raise StorageError(
                f"{self._server.name} holds another index; set SELFRAG_CHROMA_COLLECTION to a new name, "
                "or pass --replace-published to replace it."
            )
        if held and before["embedder"] != store.meta("embedder"):
            raise StorageError(
                f"{self.name} was embedded with {before['embedder']}, not {store.meta('embedder')}; "
                "set SELFRAG_CHROMA_COLLECTION to a new name."
            )
        announce(self._server.host)
        store.set_meta("published_at", self.name)
        current = before.get("edition", 0)
        after = _collection_metadata(store) | {"edition": current}
        if before != after:
            if "edition" not in before:  # format 1 had no editions: its records become edition 0
                self._server.set_editions(collection, list(held), 0, OPEN)
                self._server.describe_as(collection, after | {"version": ""} | before | {"edition": 0})
                held = dict.fromkeys(held, (0, OPEN))
            self._stage(store, collection, held, current)
            self._server.describe_as(collection, after | {"edition": (current := current + 1)})
        self._server.delete(
            collection, [name for name, (_, last) in self._server.editions(collection) if last < current]
        )

    def _stage(self, store: Store, collection: str, held: dict[str, tuple[int, int]], current: int) -> None:
        """Make edition `current` + 1, whatever an interrupted publish has left, and leave `current` as it is."""
        live = {name: last for name, (first, last) in held.items() if first <= current <= last}
        pairs = iter(store.passage_vectors())
        wanted: set[str] = set()
        while vector_ids := dict(islice(pairs, BATCH)):
            roots = store.root_of_each(vector_ids)
            records, numbers = [], []
            for number, passage in store.passages(vector_ids).items():
                record = Record(passage, roots[number])
                passage["id"] = text_digest(repr(record)).hex()[:16]  # so a new date or new metadata makes a new record
                if passage["id"] not in live and passage["id"] not in wanted:
                    records.append(record)
                    numbers.append(vector_ids[number])
                wanted.add(passage["id"])
            if records:
                vectors = [np.frombuffer(each, np.float32).tolist() for each in store.vectors(numbers)]
                self._server.add(collection, records, vectors, current + 1, OPEN)
        self._server.delete(
            collection, [name for name, (first, _) in held.items() if first > current and name not in wanted]
        )
        self._server.set_editions(collection, [name for name in live.keys() & wanted if live[name] != OPEN], None, OPEN)
        self._server.set_editions(collection, list(live.keys() - wanted), None, current)

    def tenant_key(self) -> str | None:
        return self._open()[1].get("tenant_key") or None

    def probe(self) -> None:
        self._embedders.query_vector("probe", Recorded.read(self._open()[1].get), self.name)

    def describe(self, wanted: Filter) -> Collection:
        _, metadata = self._open()
        if wanted:
            return catalogue.described(self.listing(wanted), metadata["version"])
        return {
            "subject": metadata["subject"],
            "version": metadata["version"],
            "unread_files": metadata["unread_files"],
        }

    def listing(self, wanted: Filter) -> catalogue.Listing:
        admitted = {each.passage["source"]: each.passage for each in self._admitted_places(wanted)}
        documents: list[catalogue.Listed] = [
            {
                "id": catalogue.document_id(str(source).encode()),
                "source": source,
                "title": each.get("title") or "",
                "date": each.get("date"),
                "metadata": {},
                "read_at": None,
                "has_file": False,
            }
            for source, each in sorted(admitted.items(), key=lambda pair: pair[0] or "")
        ]
        return {"documents": documents, "unread": [], "starters": []}

    def search(self, query: str, k: int, wanted: Filter) -> list[Passage]:
        while True:
            collection, metadata = self._open()
            vector = self._embedders.query_vector(query, Recorded.read(metadata.get), self.name)
            where = self._conditions(wanted, metadata)
            found = [] if where is None else self._server.nearest(collection, vector.tolist(), k, where)
            if self._open()[1].get("edition") == metadata.get("edition"):  # else its records were going meanwhile
                break
        if not found and not wanted:
            raise StorageError(f"{self._server.name} is empty; run `selfrag ingest` with the same SELFRAG_CHROMA_URL.")
        return self._admitted(found, wanted)

    def recall(self, names: list[str], wanted: Filter) -> list[Passage]:
        found = {each["id"]: each for each in self._admitted(self._server.passages(self._open()[0], names), wanted)}
        return [found[name] for name in names] if len(found) == len(names) else []

    def _conditions(self, wanted: Filter, metadata: dict[str, Any]) -> list[dict[str, Any]] | None:
        """None if nothing can match."""
        conditions = _current(metadata)
        for key, values in wanted.where:
            if not values:
                return None
            conditions.append(condition("$or", [{tag_key(key, value): True} for value in values]))
        if wanted.within:
            sources = sorted({str(each.passage["source"]) for each in self._admitted_places(wanted)})
            if not sources:
                return None
            conditions.append({"source": {"$in": sources}})
        return conditions

    def _admitted(self, passages: list[Passage], wanted: Filter) -> list[Passage]:
        tagged = [each for each in passages if _has_the_tags(each, wanted)]
        if not wanted.within:
            return tagged
        sources = {each.passage["source"] for each in self._admitted_places(wanted)}
        return [each for each in tagged if each["source"] in sources]

    def _admitted_places(self, wanted: Filter) -> list[Record]:
        places = [each for each in self._all_places() if _has_the_tags(each.passage, wanted)]
        for paths in wanted.within:
            named = within(paths, set(map(_origin, places)))
            places = [each for each in places if _origin(each) in named]
        return places

    def _all_places(self) -> list[Record]:
        """One record, without its text, for each that a filter can tell from the rest."""
        collection, metadata = self._open()
        version = f"{metadata['version']} {metadata.get('edition')}"
        if self._places[0] != version:
            distinct = {}
            for record in self._server.places(collection, _current(metadata)):
                distinct[json.dumps([record.root, _tags(record.passage)])] = record
            self._places = version, list(distinct.values())
        return self._places[1]

    def _open(self) -> tuple[str, dict[str, Any]]:
        collection, metadata = self._server.open()
        if metadata.get("format", FORMAT + 1) > FORMAT:
            raise StorageError(
                f"{self._server.name} is not an index that this selfrag can read; publish it, or upgrade."
            )
        return collection, metadata


def _current(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    edition = metadata.get("edition")
    return [] if edition is None else [{"first": {"$lte": edition}}, {"last": {"$gte": edition}}]


def _collection_metadata(store: Store) -> dict[str, Any]:
    """What a replica needs to know of the whole index. With a tenant key, no titles: nobody may see them all."""
    described = catalogue.described(catalogue.listing(store, Selector().select(store, Filter())), store.version())
    subject = "" if store.meta("tenant_key") else described["subject"]
    metadata = {key: store.meta(key) or "" for key in ("embedder", "dimensions", "tenant_key")}
    if (url := store.meta("embedder_url")) is not None:
        metadata["embedder_url"] = url
    return metadata | {
        "format": FORMAT,
        "index": store.meta("id"),
        "subject": subject.encode()[:MAX_SUBJECT_BYTES].decode(errors="ignore"),
        "version": described["version"],
        "unread_files": described["unread_files"],
    }


def _origin(record: Record) -> Origin:
    return Origin(record.passage["source"], record.root)


def _tags(passage: Passage) -> dict[str, Any]:
    identity = {"source": passage["source"], "title": passage.get("title"), "date": passage.get("date")}
    return passage.get("metadata", {}) | identity


def _has_the_tags(passage: Passage, wanted: Filter) -> bool:
    return wanted.holds_for(_tags(passage))
