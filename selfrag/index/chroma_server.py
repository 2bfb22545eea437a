"""One collection on a Chroma server, through its REST API: Chroma's own client cannot be given a timeout."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from selfrag.errors import InputError, OutageError, StorageError
from selfrag.filters import tags
from selfrag.index.chroma_folder import HNSW
from selfrag.index.store import text_digest
from selfrag.outbound import host_of
from selfrag.records import Passage
from selfrag.settings import settings

# Chroma Cloud's limits, kept on any server.
BATCH = 300
_MAX_KEYS = 32
_MAX_VALUE_BYTES = 4096
_MAX_TEXT_BYTES = 16_384
_MORE = ("title", "date", "version", "metadata", "part", "document_id")  # as JSON, since Chroma's metadata is flat


class Record(NamedTuple):
    passage: Passage
    root: str  # the path that was ingested, from which a filter's relative paths count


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

    def open(self, create: bool = False) -> tuple[str, dict[str, Any]]:
        """The collection's id and metadata."""
        if create:
            found = self._call("POST", "", {"name": self.collection, "get_or_create": True, "configuration": HNSW})
        else:
            found = self._call("GET", f"/{quote(self.collection, safe='')}")
        return found["id"], found["metadata"] or {}

    def describe_as(self, collection: str, metadata: dict[str, Any]) -> None:
        self._call("PUT", f"/{collection}", {"new_metadata": metadata})

    def editions(self, collection: str) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each record's id, with the first and the last edition that it is part of."""
        return ((name, (at.get("first", 0), at.get("last", 0))) for name, at in self._records(collection, []))

    def set_editions(self, collection: str, ids: list[str], first: int | None, last: int) -> None:
        change = {"last": last} if first is None else {"first": first, "last": last}
        for batch in _batches(ids):
            self._call("POST", f"/{collection}/update", {"ids": batch, "metadatas": [change] * len(batch)})

    def add(self, collection: str, records: list[Record], vectors: list[list[float]], first: int, last: int) -> None:
        body = {
            "ids": [each.passage["id"] for each in records],
            "documents": [each.passage["text"] for each in records],
            "metadatas": [_flat(each) | {"first": first, "last": last} for each in records],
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
        return [_record(*each).passage for each in records if each[2]]  # else it was deleted during the query

    def passages(self, collection: str, ids: list[str]) -> list[Passage]:
        found = self._call("POST", f"/{collection}/get", {"ids": ids[:BATCH], "include": ["documents", "metadatas"]})
        return [each.passage for each in map(_record, found["ids"], found["documents"], found["metadatas"])]

    def places(self, collection: str, where: list[dict[str, Any]]) -> Iterator[Record]:
        return (_record(name, "", at) for name, at in self._records(collection, where))

    def _records(self, collection: str, where: list[dict[str, Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        query = {"include": ["metadatas"], "limit": BATCH, "offset": 0, "where": condition("$and", where) or None}
        for offset in count(0, BATCH):
            if not (page := self._call("POST", f"/{collection}/get", query | {"offset": offset}))["ids"]:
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


def tag_key(key: str, value: str) -> str:
    """A key of its own for each value, since Chroma's keys are short and its values are not lists."""
    return f"tag {text_digest(json.dumps([key, value])).hex()[:24]}"


def condition(operator: str, conditions: list[dict[str, Any]]) -> dict[str, Any]:
    return {operator: conditions} if len(conditions) > 1 else dict(*conditions)


def _flat(record: Record) -> dict[str, Any]:
    passage = record.passage
    named = {"source": passage["source"], "title": passage.get("title"), "date": passage.get("date")}
    flat = {
        "source": passage["source"] or "",
        "page": passage["page"] or 0,
        "section": (passage["section"] or "")[:1000],
    }
    more = {key: value for key, value in passage.items() if key in _MORE} | {"root": record.root}
    flat |= {"more": json.dumps(more, ensure_ascii=False)}
    flat |= {tag_key(*each): True for each in tags(passage.get("metadata", {}) | named)}
    is_long = any(len(str(each).encode()) > _MAX_VALUE_BYTES for each in flat.values())
    if is_long or len(flat) + 2 > _MAX_KEYS or len(passage["text"].encode()) > _MAX_TEXT_BYTES:
        raise InputError(
            f"A passage of {passage['source']} is too large to publish; keep its metadata to 23 values and 4,000 bytes."
        )
    return flat


def _record(name: str, text: str, at: dict[str, Any]) -> Record:
    more = json.loads(at.get("more", "{}"))
    root = more.pop("root", "")
    place = {key: at.get(key) or None for key in ("source", "page", "section")}
    return Record(more | {"id": name, "text": text, **place}, root)


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
