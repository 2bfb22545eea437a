"""One collection on a Chroma server, through its REST API: Chroma's own client cannot be given a timeout."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from selfrag.errors import InputError, OutageError, StorageError
from selfrag.index.chroma_folder import HNSW
from selfrag.index.chroma_records import Record
from selfrag.outbound import host_of
from selfrag.settings import DEFAULT_CHROMA_DATABASE, DEFAULT_CHROMA_TENANT, settings

BATCH = 300  # records in one request: Chroma Cloud's limit, kept on any server


class Opened(NamedTuple):
    id: str
    metadata: dict[str, Any]

    @property
    def edition(self) -> str:
        """It changes with every publish that changes anything. Format 1 had no editions, only a version."""
        return f"{self.id} {self.metadata.get('edition')} {self.metadata.get('version')}"

    @property
    def in_this_edition(self) -> list[dict[str, Any]]:
        """The conditions that its current records meet."""
        number = self.metadata.get("edition")
        return [] if number is None else [{"first": {"$lte": number}}, {"last": {"$gte": number}}]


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
        tenant, database = configured.chroma_tenant, configured.chroma_database
        self.name = f"{self.host}/{self.collection}"
        if (tenant, database) != (DEFAULT_CHROMA_TENANT, DEFAULT_CHROMA_DATABASE):
            self.name = f"{self.host}/{tenant}/{database}/{self.collection}"
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v2/tenants/{quote(tenant, safe='')}/databases/{quote(database, safe='')}",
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
        return {
            record.id: Editions(record.metadata.get("first", 0), record.metadata.get("last", 0))
            for record in self._matching(collection, [], ["metadatas"])
        }

    def set_editions(self, collection: str, ids: list[str], first: int | None, last: int) -> None:
        change = {"last": last} if first is None else {"first": first, "last": last}
        for batch in _batches(ids):
            self._call("POST", f"/{collection}/update", {"ids": batch, "metadatas": [change] * len(batch)})

    def add(self, collection: str, records: list[Record], editions: Editions) -> None:
        body = {
            "ids": [each.id for each in records],
            "documents": [each.text for each in records],
            "metadatas": [each.metadata | editions._asdict() for each in records],
            "embeddings": [each.vector for each in records],
        }
        self._call("POST", f"/{collection}/upsert", body)

    def delete(self, collection: str, ids: list[str]) -> None:
        for batch in _batches(ids):
            self._call("POST", f"/{collection}/delete", {"ids": batch})

    def ids(self, collection: str, conditions: list[dict[str, Any]]) -> list[str]:
        return [record.id for record in self._matching(collection, conditions, [])]

    def records(self, collection: str, ids: list[str], include: Sequence[str]) -> Iterator[Record]:
        """Those that exist. `include` names the parts to fetch: "documents", "metadatas" or "embeddings"."""
        for batch in _batches(ids):
            yield from self._get(collection, {"ids": batch, "include": include})

    def _matching(self, collection: str, conditions: list[dict[str, Any]], include: list[str]) -> Iterator[Record]:
        query = {"include": include, "limit": BATCH, "where": _all_of(conditions)}
        for offset in count(0, BATCH):
            page = self._get(collection, query | {"offset": offset})
            if not page:
                return
            yield from page

    def _get(self, collection: str, query: dict[str, Any]) -> list[Record]:
        found = self._call("POST", f"/{collection}/get", query)
        blanks = [None] * len(found["ids"])
        columns = [found.get(part) or blanks for part in ("ids", "documents", "metadatas", "embeddings")]
        return [
            Record(name, text or "", metadata or {}, vector or [])
            for name, text, metadata, vector in zip(*columns, strict=True)
        ]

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
                f"Chroma has nothing at {self.name}; run `selfrag ingest` with the same SELFRAG_CHROMA_URL, "
                "and check that SELFRAG_CHROMA_TENANT and _DATABASE name a database that exists."
            )
        fix = "check SELFRAG_CHROMA_TOKEN, _TENANT and _DATABASE" if reply.status_code in (401, 403) else "see its log"
        raise OutageError(f"Chroma at {self.name} refused the request ({reply.status_code}); {fix}.")


def _all_of(conditions: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Chroma's "$and" needs two conditions or more."""
    if len(conditions) > 1:
        return {"$and": conditions}
    return conditions[0] if conditions else None


def _batches(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
