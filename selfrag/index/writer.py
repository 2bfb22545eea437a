"""Chunk, embed and store files. Embedding runs in threads, while the caller reads the next file."""

import json
from collections import deque
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from selfrag.errors import StorageError
from selfrag.index.chunking import chunk
from selfrag.index.report import Progress, SyncReport
from selfrag.index.store import Change, FileRecord, Store
from selfrag.index.stored_passages import text_digest
from selfrag.metadata import own_keys
from selfrag.models.embedders import Embedder
from selfrag.models.onnx.network import Floats
from selfrag.readers.identity import identify
from selfrag.readers.outline import Outline
from selfrag.records import Chunk, Identity
from selfrag.settings import CORES

BATCH = 16
WRITES_AHEAD = 8 * CORES


class IndexWriter:
    def __init__(self, store: Store, get_embedder: Callable[[], Embedder], progress: Progress | None) -> None:
        self.store = store
        self.report = SyncReport()
        self.files_to_do = 0
        self._files_done = 0.0
        self._get_embedder, self._progress = get_embedder, progress
        self._pool = ThreadPoolExecutor(CORES)
        self._writes: deque[Callable[[], None]] = deque()  # in order: a file's vectors, then the file
        self._under_way: set[bytes] = set()

    def __enter__(self) -> "IndexWriter":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if not failure:
                self.finish()
        finally:
            self._pool.shutdown(cancel_futures=True)

    def finish(self) -> None:
        """Store all that has been put."""
        while self._writes:
            self._writes.popleft()()

    @cached_property
    def embedder(self) -> Embedder:
        return self._get_embedder()

    def put(self, file: FileRecord, outline: Outline) -> None:
        blocks = outline.blocks()
        chunks = chunk(blocks, self.embedder.count_tokens, self.embedder.window) if blocks else []
        if outline.warnings:
            file = replace(file, problem="; ".join(outline.warnings))
        else:
            file = replace(file, problem=None if chunks else "it holds no text")
        tags = json.loads(file.metadata or "{}")
        chunks = [_without(each, tags.keys()) for each in chunks]
        has_new_text = self._embed_new(chunks)
        share = 0 if has_new_text else 1  # of the file's progress that is left for its last step
        self._queue(partial(self._write_file, file, _identity(file, outline, tags, chunks), chunks, share))

    def _embed_new(self, chunks: list[Chunk]) -> bool:
        """Start on the texts that have no vector yet, and say whether there were any."""
        texts = {text_digest(each.embedded): each.embedded for each in chunks}
        new = [digest for digest in texts if digest not in self._under_way and not self.store.vectors.has(digest)]
        self._under_way.update(new)
        for start in range(0, len(new), BATCH):
            digests = new[start : start + BATCH]
            vectors = self._pool.submit(self.embedder.embed_passages, [texts[digest] for digest in digests])
            self._queue(partial(self._write_vectors, digests, vectors, len(digests) / len(new)))
        return bool(new)

    def keep(self, files: Collection[FileRecord]) -> None:
        self.store.bring_back(files)
        for file in files:
            self._note(file, "unchanged" if self.store.has_passages(file) else None)

    def keep_despite(self, file: FileRecord, problem: str) -> None:
        file = replace(file, problem=f"{problem} (its earlier text is kept)")
        self.store.note_problem(file)
        self.keep([file])
        self._advance(1)

    def remove(self, files: Collection[FileRecord]) -> None:
        self.store.remove_files(files)
        self.report.removed += len(files)

    def _queue(self, write: Callable[[], None]) -> None:
        self._writes.append(write)
        while len(self._writes) > WRITES_AHEAD:
            self._writes.popleft()()

    def _write_vectors(self, digests: list[bytes], future: Future[Floats], share: float) -> None:
        vectors = future.result()
        if self.store.vectors.is_empty():
            self.store.set_meta("embedder", self.embedder.name)
            self.store.set_meta("dimensions", vectors.shape[1])
        self.store.set_meta("embedder_url", self.embedder.url)
        if vectors.shape != (len(digests), self.store.meta("dimensions")):
            raise StorageError("The embedder's vectors differ in size from those in the index; use a new index.")
        self.store.vectors.add(zip(digests, (vector.tobytes() for vector in vectors), strict=True))
        self._under_way.difference_update(digests)
        self.report.embedded += len(digests)
        self._advance(share)

    def _write_file(self, file: FileRecord, identity: Identity, chunks: list[Chunk], share: float) -> None:
        change = self.store.put_file(file, identity, chunks)
        self._note(file, change if chunks else None)
        self._advance(share)

    def _note(self, file: FileRecord, change: Change | None) -> None:
        """`change` is None for a file that gave no text."""
        if file.problem:
            self.report.skipped.append({"path": file.source or "(a document)", "reason": file.problem})
        if change == "added":
            self.report.added += 1
        elif change == "updated":
            self.report.updated += 1
        elif change == "unchanged":
            self.report.unchanged += 1

    def _advance(self, share: float) -> None:
        self._files_done += share
        if self._progress:
            self._progress(self._files_done, self.files_to_do)


def _identity(file: FileRecord, outline: Outline, tags: dict[str, Any], chunks: list[Chunk]) -> Identity:
    """The user's tags go before what the document states."""
    stated = outline.stated | {name: str(tags[name]) for name in Identity._fields if name in tags}
    kinds_of_metadata = {repr(own_keys(each.metadata or {})) for each in chunks}
    if not file.root and len(kinds_of_metadata) > 1:  # a filter can part them, so one's text must not name the rest
        outline = Outline()
    outline.stated = stated
    return identify(outline, file.source)


def _without(piece: Chunk, keys: Collection[str]) -> Chunk:
    """What a loader finds in a file, such as a PDF's own `customer`, must not overrule the tags that the user gave."""
    metadata = {key: value for key, value in (piece.metadata or {}).items() if key not in keys}
    return piece._replace(metadata=metadata or None)
