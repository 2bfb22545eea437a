"""The nearest vectors: from Chroma when this process holds it, else by an exact scan. A question never waits."""

import atexit
import logging
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfrag.index import database
from selfrag.index.chroma_folder import ChromaFolder
from selfrag.index.store import Store, index_id

if TYPE_CHECKING:
    from chromadb import Collection

# Opening Chroma takes over a second, which pays only on a large index in a process that goes on asking.
CHROMA_FROM_VECTORS = 20_000
CHROMA_AFTER_SCANS = 4
IDLE_SECONDS = 60
log = logging.getLogger("selfrag")


class _Held(NamedTuple):
    version: str
    collection: "Collection"


class VectorSearch:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._chroma = ChromaFolder(folder)
        self._lock = threading.Lock()
        self._ids: list[int] = []
        self._id_array = np.empty(0, np.int64)
        self._matrix: NDArray[np.float32] = np.empty((0, 0), np.float32)
        self._scanned_version = ""
        self._scans = 0
        self._holder: threading.Thread | None = None
        self._held: _Held | None = None
        self._last_used = 0.0

    def nearest(
        self, store: Store, vector: NDArray[np.float32], limit: int, among: NDArray[np.int64] | None = None
    ) -> list[int]:
        """Vector ids, nearest first. `among` is in order; a scan of it is faster than Chroma's own filter."""
        version = store.version()
        with self._lock:
            self._last_used = time.monotonic()
            if among is None and self._held and self._held.version == version:
                (names,) = self._held.collection.query(vector, n_results=limit, include=[])["ids"]
                return [int(name) for name in names]
            if version != self._scanned_version:
                self._load(store, version, len(vector))
            if among is None:
                self._consider_chroma(version)
            ids, matrix = self._id_array, self._matrix[: len(self._ids)]
        return _scan(matrix, ids, vector, among, limit)

    def _load(self, store: Store, version: str, width: int) -> None:
        """Read only the vectors that are new since the last scan.

        During an ingest that happens for each question, so they go into spare rows. A fresh matrix each time would
        leave a freed one in every thread's heap.
        """
        old_ids = self._ids if index_id(version) == index_id(self._scanned_version) else []
        ids = store.vectors.ids()
        has_only_grown = bool(old_ids) and ids[: len(old_ids)] == old_ids
        if has_only_grown and len(ids) <= len(self._matrix):
            matrix, filled = self._matrix, len(old_ids)
        else:
            matrix, filled = np.empty((2 * len(ids), width), np.float32), 0
        old_rows = {each: row for row, each in enumerate(old_ids)}
        new = store.vectors.read(each for each in ids if each not in old_rows)
        for row, each in enumerate(ids[filled:], filled):
            matrix[row] = self._matrix[old_rows[each]] if each in old_rows else next(new)
        self._ids, self._matrix, self._scanned_version = ids, matrix, version
        self._id_array = np.array(ids, np.int64)

    def _consider_chroma(self, version: str) -> None:
        self._scans += 1
        if self._scans <= CHROMA_AFTER_SCANS or len(self._ids) < CHROMA_FROM_VECTORS:
            return
        if not (self._holder and self._holder.is_alive()) and self._chroma.claims(version):
            self._scans = 0
            self._holder = threading.Thread(target=self._hold, args=[version], daemon=True)
            self._holder.start()

    def _hold(self, version: str) -> None:
        """Keep Chroma open until the index changes, the questions stop or the process ends."""
        holder, ending = threading.current_thread(), threading.Event()

        def let_go() -> None:
            ending.set()
            holder.join()

        atexit.register(let_go)
        try:
            with self._chroma.for_search(version) as collection:
                if collection is not None:
                    collection.query(self._matrix[0], n_results=1, include=[])  # loads the graph, off the asking path
                    self._serve(version, collection, ending)
        except Exception as error:
            log.debug("Scanning, since Chroma is not to be had: %s", error)
        finally:
            if not ending.is_set():
                atexit.unregister(let_go)

    def _serve(self, version: str, collection: "Collection", ending: threading.Event) -> None:
        self._held = _Held(version, collection)
        try:
            while not ending.wait(0.25) and time.monotonic() - self._last_used < IDLE_SECONDS:
                with database.reading(self._folder) as db:
                    if Store(db).version() != version:
                        break
        finally:
            with self._lock:
                self._held = None


def _scan(
    matrix: NDArray[np.float32],
    ids: NDArray[np.int64],
    vector: NDArray[np.float32],
    among: NDArray[np.int64] | None,
    limit: int,
) -> list[int]:
    """The ids of the rows nearest to `vector`, nearest first."""
    if among is None:
        scores = _dot(matrix, vector)
    else:
        rows = np.searchsorted(ids, among)
        are_few = len(among) < len(ids) / 4  # then to copy them out costs less than to score the others
        scores = _dot(matrix[rows], vector) if are_few else _dot(matrix, vector)[rows]
        ids = among
    best = np.argpartition(-scores, limit)[:limit] if len(ids) > limit else np.arange(len(ids))
    return [int(ids[position]) for position in best[np.argsort(-scores[best], kind="stable")]]


def _dot(matrix: NDArray[np.float32], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    """Not by BLAS, which would leave its threads spinning beside the models."""
    scores: NDArray[np.float32] = np.einsum("ij,j->i", matrix, vector)
    return scores
