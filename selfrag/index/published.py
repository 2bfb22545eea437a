"""An index's copy on a Chroma server, as it is read by replicas that have no index of their own."""

import json
from typing import Any

from selfrag.errors import StorageError
from selfrag.filters import Filter
from selfrag.index import catalogue
from selfrag.index.chroma_records import Record, tag_key, tags_of
from selfrag.index.chroma_server import ChromaServer, Opened, condition
from selfrag.index.database import FORMAT
from selfrag.index.embedder_choice import EmbedderChoice, Recorded
from selfrag.index.paths import Origin, within
from selfrag.index.publishing import publish
from selfrag.index.store import Store
from selfrag.records import Collection, Passage


class Published:
    def __init__(self, url: str, embedders: EmbedderChoice) -> None:
        self._server, self._embedders = ChromaServer(url), embedders
        self.name = self._server.name
        self._places: dict[str, list[Record]] = {}  # by version; only the latest is kept

    def publish(self, store: Store, replace: bool) -> None:
        publish(self._server, store, replace)

    def tenant_key(self) -> str | None:
        return self._open().metadata.get("tenant_key") or None

    def probe(self) -> None:
        self._embedders.query_vector("probe", Recorded.read(self._open().metadata.get), self.name)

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
            if self._open().metadata.get("edition") == metadata.get("edition"):  # else its records were going meanwhile
                break
        if not found and not wanted:
            raise StorageError(f"{self._server.name} is empty; run `selfrag ingest` with the same SELFRAG_CHROMA_URL.")
        return self._admitted(found, wanted)

    def recall(self, names: list[str], wanted: Filter) -> list[Passage]:
        found = {each["id"]: each for each in self._admitted(self._server.passages(self._open().id, names), wanted)}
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
        places = self._places.get(version)
        if places is None:
            distinct = {}
            for record in self._server.places(collection, _current(metadata)):
                distinct[json.dumps([record.root, tags_of(record.passage)])] = record
            places = list(distinct.values())
            self._places = {version: places}
        return places

    def _open(self) -> Opened:
        opened = self._server.open()
        if opened.metadata.get("format", FORMAT + 1) > FORMAT:
            raise StorageError(
                f"{self._server.name} is not an index that this selfrag can read; publish it, or upgrade."
            )
        return opened


def _current(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    edition = metadata.get("edition")
    return [] if edition is None else [{"first": {"$lte": edition}}, {"last": {"$gte": edition}}]


def _origin(record: Record) -> Origin:
    return Origin(record.passage["source"], record.root)


def _has_the_tags(passage: Passage, wanted: Filter) -> bool:
    return wanted.holds_for(tags_of(passage))
