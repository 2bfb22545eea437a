"""One collection on a Chroma server, through its REST API: Chroma's own client cannot be given a timeout."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, urlsplit

import httpx

from selfrag.errors import InputError, OutageError, StorageError
from selfrag.index.chroma_folder import HNSW
from selfrag.records import Passage
from selfrag.settings import settings

PAGE = 5000
_MORE = ("title", "date", "version", "metadata", "part")  # as JSON, since Chroma's metadata is flat


class ChromaServer:
    def __init__(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError("SELFRAG_CHROMA_URL must start with http:// or https://, as in http://localhost:8000.")
        configured = settings()
        self.collection, token = configured.chroma_collection, configured.chroma_token
        self.name = f"{urlsplit(url).netloc.rpartition('@')[2]}/{self.collection}"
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

    def ids(self, collection: str) -> Iterator[str]:
        offset = 0
        while page := self._call("POST", f"/{collection}/get", {"include": [], "limit": PAGE, "offset": offset})["ids"]:
            yield from page
            offset += len(page)

    def add(self, collection: str, passages: list[Passage], vectors: list[list[float]]) -> None:
        places = [
            {"source": each["source"] or "", "page": each["page"] or 0, "section": each["section"] or ""}
            | {"more": json.dumps({key: value for key, value in each.items() if key in _MORE})}
            for each in passages
        ]
        records = {"ids": [each["id"] for each in passages], "documents": [each["text"] for each in passages]}
        self._call("POST", f"/{collection}/upsert", records | {"metadatas": places, "embeddings": vectors})

    def delete(self, collection: str, ids: list[str]) -> None:
        self._call("POST", f"/{collection}/delete", {"ids": ids})

    def nearest(self, collection: str, vector: list[float], k: int) -> list[Passage]:
        query = {"query_embeddings": [vector], "n_results": k, "include": ["documents", "metadatas"]}
        found = self._call("POST", f"/{collection}/query", query)
        return [
            {
                "id": name,
                "text": text,
                "source": at["source"] or None,
                "page": at["page"] or None,
                "section": at["section"] or None,
                **json.loads(at.get("more", "{}")),  # type: ignore[typeddict-item]
            }
            for name, text, at in zip(found["ids"][0], found["documents"][0], found["metadatas"][0], strict=True)
            if at  # deleted during the query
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
                f"Chroma has nothing at {self.name}; run `selfrag ingest` with the same SELFRAG_CHROMA_URL."
            )
        fix = "check SELFRAG_CHROMA_TOKEN" if reply.status_code in (401, 403) else "see its log"
        raise OutageError(f"Chroma at {self.name} refused the request ({reply.status_code}); {fix}.")
