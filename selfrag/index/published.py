"""An index's copy on a Chroma server, for replicas that have no index of their own."""

import json
import uuid
from typing import Any

import numpy as np

from selfrag.errors import StorageError
from selfrag.index.chroma_server import ChromaServer
from selfrag.index.database import FORMAT
from selfrag.index.embedder_choice import EmbedderChoice
from selfrag.index.store import Store, text_digest
from selfrag.records import Collection, Passage

BATCH = 500


class Published:
    def __init__(self, url: str, embedders: EmbedderChoice) -> None:
        self._server, self._embedders = ChromaServer(url), embedders

    def publish(self, store: Store) -> None:
        """New passages go in before stale ones go out, so that a replica never finds a file missing."""
        collection, before = self._server.open(create=True)
        roots = text_digest(json.dumps(sorted({file.root for file in store.files().values()}))).hex()
        held = set(self._server.ids(collection))
        # A rebuilt index has a new id but the same roots. Any other would wipe what someone else published.
        if held and before.get("index") != store.meta("id") and before.get("roots") != roots:
            raise StorageError(f"{self._server.name} holds another index; set SELFRAG_CHROMA_COLLECTION to a new name.")
        if held:
            self._embedders.matching(before["embedder"], self._server.name)
        metadata = {key: store.meta(key) or "" for key in ("embedder", "dimensions")}
        metadata |= {"format": FORMAT, "index": store.meta("id"), "roots": roots, **store.describe()}
        if before == metadata:
            return
        self._server.describe_as(collection, metadata | {"version": ""})
        pairs, wanted = store.passage_vectors(), set()
        for start in range(0, len(pairs), BATCH):
            vector_ids = dict(pairs[start : start + BATCH])
            passages = store.passages(vector_ids)
            for each in passages.values():  # a new date or new metadata makes a new record
                each["id"] = text_digest(repr(each)).hex()[:16]
            new = {each["id"]: number for number, each in passages.items() if each["id"] not in held}.values()
            wanted |= {each["id"] for each in passages.values()}
            if new:
                vectors = [
                    np.frombuffer(each, np.float32).tolist() for each in store.vectors(vector_ids[n] for n in new)
                ]
                self._server.add(collection, [passages[n] for n in new], vectors)
        stale = sorted(held - wanted)
        for start in range(0, len(stale), BATCH):
            self._server.delete(collection, stale[start : start + BATCH])
        self._server.describe_as(collection, metadata)

    def describe(self) -> Collection:
        _, metadata = self._open()
        # In the middle of publishing, no two looks may count as the same version.
        version = metadata["version"] or str(uuid.uuid4())
        return {"subject": metadata["subject"], "version": version, "unread_files": metadata["unread_files"]}

    def search(self, query: str, k: int) -> list[Passage]:
        collection, metadata = self._open()
        vector = self._embedders.query_vector(query, metadata["embedder"], metadata["dimensions"], self._server.name)
        if found := self._server.nearest(collection, vector.tolist(), k):
            return found
        raise StorageError(f"{self._server.name} is empty; run `selfrag ingest` with the same SELFRAG_CHROMA_URL.")

    def _open(self) -> tuple[str, dict[str, Any]]:
        collection, metadata = self._server.open()
        if metadata.get("format", FORMAT + 1) > FORMAT:
            raise StorageError(
                f"{self._server.name} is not an index that this selfrag can read; publish it, or upgrade."
            )
        return collection, metadata
