"""`Index`: readers, an embedder and the store, put together."""

import logging
import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from filelock import FileLock, Timeout

from selfrag.errors import InputError
from selfrag.filters import Filter
from selfrag.index import database
from selfrag.index.chroma_folder import ChromaFolder
from selfrag.index.embedder_choice import EmbedderChoice
from selfrag.index.report import Progress, Skipped, SyncReport
from selfrag.index.shelf import Shelf
from selfrag.index.store import FileRecord, Store, text_digest
from selfrag.records import Identity, Passage, as_json
from selfrag.settings import settings
from selfrag.text.clean import encodable

if TYPE_CHECKING:
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_core.retrievers import BaseRetriever

    from selfrag.index.published import Published
    from selfrag.index.writer import IndexWriter
    from selfrag.readers.loaders import Reader

PathLike = str | os.PathLike[str]
log = logging.getLogger("selfrag")


class Status(TypedDict):
    index: str
    format: int
    embeddings: str | None
    roots: list[str]
    files: int
    passages: int
    skipped: list[Skipped]


class Index:
    """A folder that holds documents' passages. Making one opens nothing; threads and processes can share it."""

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        embeddings: "str | Embeddings | None" = None,
        base_url: str | None = None,
        readers: "Mapping[str, Reader] | None" = None,
    ) -> None:
        self._readers = readers or {}
        configured = settings()
        self.path = Path(path or configured.index or ".selfrag").expanduser().resolve()
        self._embedders = EmbedderChoice(embeddings or configured.embeddings, base_url)
        self._published: Published | None = None
        if url := configured.chroma_url:
            from selfrag.index import published

            self._published = published.Published(url, self._embedders)
        self._shelf = Shelf(self.path, self._embedders, self._published)

    def sync(
        self,
        *paths: PathLike,
        include: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        loader: str | None = None,
        progress: Progress | None = None,
        metadata: Mapping[str, Any] | None = None,
        replace_published: bool = False,
    ) -> SyncReport:
        """Make the index mirror these files and folders. Files ingested from elsewhere are left alone.

        With neither `include` nor `exclude`, those last given for a path apply; so with `metadata`.
        """
        from selfrag.index.roots import Choices
        from selfrag.index.sync import Sync

        if not isinstance(metadata, Mapping | None):
            raise InputError('The metadata must be a mapping, such as {"team": "red"}.')
        wanted, unwanted = (
            None if each is None else [each] if isinstance(each, str) else list(each) for each in (include, exclude)
        )
        choices = Choices(wanted, unwanted, None if metadata is None else as_json(metadata))
        sync = Sync(paths, choices, loader, self._readers, self.path)
        with self._writing(progress, replace_published) as writer:
            sync.run(writer)
        return writer.report

    def add_documents(self, documents: "Iterable[Document]", replace: Literal["source", "id"] = "source") -> SyncReport:
        """Index LangChain documents, with their metadata. They replace any added earlier with that source, or id."""
        from selfrag.readers.loaders import outline_of

        if replace not in ("source", "id"):
            raise InputError(f'replace is {replace!r}; choose "source" or "id".')
        groups: dict[tuple[str, str | None], list[Document]] = defaultdict(list)
        identities: dict[str, str] = {}
        for document in documents:
            if not hasattr(document, "page_content"):
                raise InputError(f"A {type(document).__name__} is not a Document; wrap text as Document(text).")
            if replace == "id" and not document.id:
                raise InputError('A document has no id; give each one, or use replace="source".')
            source = encodable(str(document.metadata.get("source") or "")) or None
            name = (
                (replace == "source" and source) or document.id or text_digest(encodable(document.page_content)).hex()
            )
            # Two customers may each have an "faq", and one's title is not the other's.
            identity = repr([document.metadata.get(each) for each in Identity._fields])
            if identities.setdefault(name, identity) != identity and replace == "source":
                name += f"#{text_digest(encodable(identity)).hex()}"
            groups[f"document:{name}", source].append(document)
        with self._writing(None) as writer:
            if replace == "id":  # it may have come in with others of its source
                writer.store.remove_documents(
                    {str(each.id): key for (key, _), group in groups.items() for each in group}
                )
            else:
                sources = {source for _, source in groups if source}
                writer.remove(
                    [
                        key
                        for key, file in writer.known.items()
                        if not file.root and file.source in sources and (key, file.source) not in groups
                    ]
                )
            for (key, source), group in groups.items():
                writer.put(FileRecord(key, "", source), outline_of(group))
        return writer.report

    def remove(self, *paths: PathLike) -> int:
        """Forget these files, folders or document sources, and return how many files that was."""
        with self._reading() as store:
            known = store.files()
        doomed: set[str] = set()
        keys, by_source = sorted(known), defaultdict[str | None, set[str]](set)
        for key, file in known.items():
            by_source[file.source].add(key)
        for path in paths:
            spellings = Path(path).expanduser().resolve(), Path(path).absolute()
            found = known.keys() & {f"document:{path}", *map(str, spellings)}
            found |= by_source.get(os.fspath(path), set())
            for folder in (str(each).rstrip(os.sep) for each in spellings):
                found.update(
                    keys[bisect_left(keys, folder + os.sep) : bisect_left(keys, folder + chr(ord(os.sep) + 1))]
                )
            if not found or not os.fspath(path):
                raise InputError(
                    f"The index holds nothing from {os.fspath(path)!r}; `selfrag status` lists what it holds."
                )
            doomed |= found
        with self._writing(None) as writer:
            writer.remove(doomed)
        return len(doomed)

    def search(self, query: str, k: int = 8, *, search_kwargs: Mapping[str, Any] | None = None) -> list[Passage]:
        return self._shelf.search(query, k, Filter().narrowed(search_kwargs or {}))

    def as_retriever(self, k: int = 8, *, search_kwargs: Mapping[str, Any] | None = None) -> "BaseRetriever":
        """`search_kwargs` may have `filter` (metadata), `in` (files or folders) and `k`."""
        from selfrag.index.retriever import IndexRetriever

        Filter().narrowed(search_kwargs or {})  # a bad one fails now
        return IndexRetriever(shelf=self._shelf, k=k, search_kwargs=dict(search_kwargs or {}))

    def status(self) -> Status:
        with self._reading() as store:
            database.check(store.db, self.path)
            files = store.files().values()
            return {
                "index": str(self.path),
                "format": store.db.execute("PRAGMA user_version").fetchone()[0],
                "embeddings": store.meta("embedder"),
                "roots": sorted({encodable(file.root) or file.source or "(documents)" for file in files}),
                "files": store.count_files(),
                "passages": store.count_passages(),
                "skipped": [
                    {"path": file.source or file.path, "reason": file.problem} for file in files if file.problem
                ],
            }

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        with database.reading(self.path) as db:
            yield Store(db)

    @contextmanager
    def _writing(self, progress: Progress | None, replace_published: bool = False) -> Iterator["IndexWriter"]:
        from selfrag.index.writer import IndexWriter

        with self._ingest_lock(), database.writing(self.path) as db:
            database.check(db, self.path)
            store = Store(db)
            before = store.version()
            embedder = partial(
                self._embedders.matching, store.meta("embedder") if store.has_vectors() else None, self.path
            )
            if self._embedders.named:
                embedder()  # a mismatch fails before any change
            with IndexWriter(store, embedder, progress) as writer:
                yield writer
            store.drop_unused_vectors()
            database.erase_removed_text(db)
            writer.report.files, writer.report.passages = store.count_files(), store.count_passages()
            ChromaFolder(self.path).catch_up(store, changed=store.version() != before)
            if self._published:
                self._published.publish(store, replace_published)

    @contextmanager
    def _ingest_lock(self) -> Iterator[None]:
        lock = FileLock(self.path / "ingest.lock")
        with database.explained_failures(self.path):
            if self.path.is_file():
                raise InputError(f"{self.path} is a file; the index must be a folder.")
            if not (self.path / database.FILE_NAME).exists() and (self.path / "chroma").exists():
                raise InputError(
                    f"{self.path} holds a `chroma` folder but no index; delete it, or name another folder."
                )
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                log.info("Waiting for another ingest into %s to finish", self.path)
                lock.acquire()
        try:
            yield
        finally:
            lock.release()
