"""An index's copy on a Chroma server, for replicas that have no index of their own.

Each record names the editions that it is part of, and the collection names the one that is current. A publish adds
the next edition beside it and then changes that name, so a replica sees the old edition or the new, whole.
"""

import json
from itertools import islice
from typing import Any

import numpy as np

from selfrag.errors import StorageError
from selfrag.filters import Filter, is_within, spellings
from selfrag.index import catalogue
from selfrag.index.chroma_server import BATCH, ChromaServer, condition, tag_key
from selfrag.index.database import FORMAT
from selfrag.index.embedder_choice import EmbedderChoice
from selfrag.index.store import Store, text_digest
from selfrag.records import Collection, Passage

OPEN = 2**31 - 1  # the last edition of a record that is still current
MAX_SUBJECT_BYTES = 1000


class Published:
    def __init__(self, url: str, embedders: EmbedderChoice) -> None:
        self._server, self._embedders = ChromaServer(url), embedders
        self._places: tuple[str, list[Passage]] = "", []

    def publish(self, store: Store, replace: bool) -> None:
        collection, before = self._server.open(create=True)
        held = dict(self._server.editions(collection))
        if held and before.get("index") != store.meta("id") and not replace:
            raise StorageError(
                f"{self._server.name} holds another index; set SELFRAG_CHROMA_COLLECTION to a new name, "
                "or pass --replace-published to replace it."
            )
        if held:
            self._embedders.matching(before["embedder"], self._server.name)
        described = catalogue.describe(store, Filter(), None)
        del described["files"]  # Chroma's metadata holds no lists
        described["subject"] = described["subject"].encode()[:MAX_SUBJECT_BYTES].decode(errors="ignore")
        current = before.get("edition", 0)
        after = {key: store.meta(key) or "" for key in ("embedder", "dimensions")}
        after |= {"format": FORMAT, "index": store.meta("id"), **described, "edition": current}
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
        pairs, wanted = iter(store.passage_vectors()), set()
        while vector_ids := dict(islice(pairs, BATCH)):
            passages = store.passages(vector_ids)
            for each in passages.values():  # a new date or new metadata makes a new record
                each["id"] = text_digest(repr(each)).hex()[:16]
            wanted |= {each["id"] for each in passages.values()}
            if new := {each["id"]: number for number, each in passages.items() if each["id"] not in live}.values():
                vectors = [
                    np.frombuffer(each, np.float32).tolist() for each in store.vectors(vector_ids[n] for n in new)
                ]
                self._server.add(collection, [passages[n] for n in new], vectors, current + 1, OPEN)
        self._server.delete(
            collection, [name for name, (first, _) in held.items() if first > current and name not in wanted]
        )
        self._server.set_editions(collection, [name for name in live.keys() & wanted if live[name] != OPEN], None, OPEN)
        self._server.set_editions(collection, list(live.keys() - wanted), None, current)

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
        admitted = {each["source"]: each for each in self._all_places() if _admits(wanted, each)}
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
            vector = self._embedders.query_vector(
                query, metadata["embedder"], metadata["dimensions"], self._server.name
            )
            where = self._conditions(wanted, metadata)
            found = [] if where is None else self._server.nearest(collection, vector.tolist(), k, where)
            if self._open()[1].get("edition") == metadata.get("edition"):  # else its records were going meanwhile
                break
        if not found and not wanted:
            raise StorageError(f"{self._server.name} is empty; run `selfrag ingest` with the same SELFRAG_CHROMA_URL.")
        return [each for each in found if _admits(wanted, each)]

    def recall(self, names: list[str], wanted: Filter) -> list[Passage]:
        found = {each["id"]: each for each in self._server.passages(self._open()[0], names) if _admits(wanted, each)}
        return [found[name] for name in names] if len(found) == len(names) else []

    def _conditions(self, wanted: Filter, metadata: dict[str, Any]) -> list[dict[str, Any]] | None:
        """None if nothing can match."""
        choices: list[list[dict[str, Any]]] = [
            [{tag_key(key, value): True} for value in values] for key, values in wanted.where
        ]
        for paths in map(spellings, wanted.within):
            sources = {each["source"] for each in self._all_places() if is_within(each["source"], paths)}
            choices.append([{"source": {"$in": sorted(map(str, sources))}}] if sources else [])
        return [*_current(metadata), *(condition("$or", each) for each in choices)] if all(choices) else None

    def _all_places(self) -> list[Passage]:
        """One passage, without its text, for each source and metadata."""
        collection, metadata = self._open()
        if self._places[0] != (version := f"{metadata['version']} {metadata.get('edition')}"):
            found = self._server.places(collection, _current(metadata))
            self._places = (
                version,
                list({json.dumps([each["source"], each.get("metadata")]): each for each in found}.values()),
            )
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


def _admits(wanted: Filter, passage: Passage) -> bool:
    identity = {"title": passage.get("title"), "date": passage.get("date")}
    return wanted.admits(passage["source"], passage.get("metadata", {}) | identity)
