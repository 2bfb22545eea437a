"""One collection on a Chroma server, through its REST API: Chroma's own client cannot be given a timeout."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from selfrag.errors import InputError, OutageError, StorageError
from selfrag.index.chroma_folder import HNSW
from selfrag.index.chroma_records import Record, metadata_of, passage_of, place_of
from selfrag.outbound import host_of
from selfrag.records import Passage
from selfrag.settings import settings

BATCH = 300  # records in one request: Chroma Cloud's limit, kept on any server


class Opened(NamedTuple):
    id: str
    metadata: dict[str, Any]


class Editions(NamedTuple):
    """The first and the last edition that a record is part of."""

    first: int
    last: int


class ChromaServer:
    def __init__(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("SELFRAG_CHROMA_URL must start with http:// or https://, as in http://localhost:8000.")
        configured = settings()
        self.collection, token = configured.chroma_collection, configured.chroma_token
        self.host = host_of(url)
        self.name = f"{self.host}/{self.collection}"
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v2/tenants/default_tenant/databases/default_database",
            headers={"Authorization": f"Bearer {token}", "X-Chroma-Token": token} if token else {},
            timeout=configured.chroma_timeout,
        )

    def open(self, create: bool = False) -> Opened:
        if create:
            found = self._call("POST", "", {"name": self.collection, "get_or_create": True, "configuration": HNSW})
        else:
            found = self._call("GET", f"/{quote(self.collection, safe='')}")
        return Opened(found["id"], found["metadata"] or {})

    def describe_as(self, collection: str, metadata: dict[str, Any]) -> None:
        self._call("PUT", f"/{collection}", {"new_metadata": metadata})

    def editions(self, collection: str) -> dict[str, Editions]:
        """By each record's id."""
        records = self._records(collection, [])
        return {name: Editions(metadata.get("first", 0), metadata.get("last", 0)) for name, metadata in records}

    def set_editions(self, collection: str, ids: list[str], first: int | None, last: int) -> None:
        change = {"last": last} if first is None else {"first": first, "last": last}
        for batch in _batches(ids):
            self._call("POST", f"/{collection}/update", {"ids": batch, "metadatas": [change] * len(batch)})

    def add(self, collection: str, records: list[Record], vectors: list[list[float]], editions: Editions) -> None:
        body = {
            "ids": [each.passage["id"] for each in records],
            "documents": [each.passage["text"] for each in records],
            "metadatas": [metadata_of(each) | editions._asdict() for each in records],
            "embeddings": vectors,
        }
        self._call("POST", f"/{collection}/upsert", body)

    def delete(self, collection: str, ids: list[str]) -> None:
        for batch in _batches(ids):
            self._call("POST", f"/{collection}/delete", {"ids": batch})

    def nearest(self, collection: str, vector: list[float], k: int, where: list[dict[str, Any]]) -> list[Passage]:
        query = {"query_embeddings": [vector], "n_results": min(k, BATCH), "where": condition("$and", where) or None}
        found = self._call("POST", f"/{collection}/query", query | {"include": ["documents", "metadatas"]})
        records = zip(found["ids"][0], found["documents"][0], found["metadatas"][0], strict=True)
        return [
            passage_of(name, text, metadata) for name, text, metadata in records if metadata
        ]  # else it has just gone

    def passages(self, collection: str, ids: list[str]) -> list[Passage]:
        found = self._call("POST", f"/{collection}/get", {"ids": ids[:BATCH], "include": ["documents", "metadatas"]})
        return list(map(passage_of, found["ids"], found["documents"], found["metadatas"]))

    def places(self, collection: str, where: list[dict[str, Any]]) -> Iterator[Record]:
        return (place_of(name, metadata) for name, metadata in self._records(collection, where))

    def _records(self, collection: str, where: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        query = {"include": ["metadatas"], "limit": BATCH, "offset": 0, "where": condition("$and", where) or None}
        for offset in count(0, BATCH):
            page = self._call("POST", f"/{collection}/get", query | {"offset": offset})
            if not page["ids"]:
                return
            yield from zip(page["ids"], (each or {} for each in page["metadatas"]), strict=True)

    def _call(self, method: str, path: str, body: object = None) -> Any:
        try:
            reply = self._http.request(method, f"/collections{path}", json=body)
            if reply.is_success:
                return reply.json()
        except (httpx.HTTPError, ValueError) as error:
            raise OutageError(
                f"No answer from Chroma at {self.name} ({type(error).__name__}); "
                "check that it is running, or raise SELFRAG_CHROMA_TIMEOUT."
            ) from None
        if reply.status_code == 404:
            raise StorageError(
                f"Chroma has nothing at {self.name}; run `selfrag ingest` with the same SELFRAG_CHROMA_URL."
            )
        fix = "check SELFRAG_CHROMA_TOKEN" if reply.status_code in (401, 403) else "see its log"
        raise OutageError(f"Chroma at {self.name} refused the request ({reply.status_code}); {fix}.")


def condition(operator: str, conditions: list[dict[str, Any]]) -> dict[str, Any]:
    """Chroma's "$and" and "$or" need two conditions or more."""
    if len(conditions) > 1:
        return {operator: conditions}
    return conditions[0] if conditions else {}


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
