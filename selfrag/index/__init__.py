"""`Index`: readers, an embedder and the store, put together."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import FileLock, Timeout

from selfrag.errors import InputError, StorageError
from selfrag.filters import Filter
from selfrag.index import database, old_passages, tenants
from selfrag.index.choices import Given
from selfrag.index.chroma_folder import ChromaFolder
from selfrag.index.embedder_choice import EmbedderChoice, Recorded
from selfrag.index.report import Progress, SyncReport
from selfrag.index.shelf import Shelf
from selfrag.index.status import Status, status_of
from selfrag.index.store import Store
from selfrag.metadata import as_json
from selfrag.outbound import is_url
from selfrag.private import private_file, private_folder
from selfrag.records import Passage
from selfrag.settings import DEFAULT_INDEX, settings

if TYPE_CHECKING:
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings

    from selfrag.index.chroma_server import ChromaServer
    from selfrag.index.mirror import Mirror
    from selfrag.index.retriever import IndexRetriever
    from selfrag.index.writer import IndexWriter
    from selfrag.readers.loaders import Reader

PathLike = str | os.PathLike[str]
log = logging.getLogger("selfrag")
_OWN_FILES = (
    *(database.FILE_NAME + ending for ending in ("", "-wal", "-shm", "-journal")),
    *("ingest.lock", "chroma", "chroma.lock", "chroma.seal", "added"),
)


class Index:
    """A folder that holds documents' passages. Threads and processes can share it."""

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        embeddings: "str | Embeddings | None" = None,
        base_url: str | None = None,
        readers: "Mapping[str, Reader] | None" = None,
        tenant_key: str | None = None,
        chroma_url: str | None = None,
    ) -> None:
        """It opens nothing, except to give an index that exists its `tenant_key`.

        With no `path`, questions go to the Chroma server, if one is set. With a `path` they never do, and changes are
        published only if `chroma_url` is given, or the server in the settings already has this index's copy.
        """
        configured = settings(chroma_url=chroma_url)
        self.path = Path(path or configured.index or DEFAULT_INDEX).expanduser().resolve()
        self._readers = readers or {}
        self._tenant_key = None if tenant_key is None else tenants.checked_key(tenant_key)
        self._embedders = EmbedderChoice(embeddings, configured.embeddings, base_url)
        self._server: ChromaServer | None = None
        source: Path | Mirror = self.path
        if configured.chroma_url:
            from selfrag.index import chroma_server, mirror

            self._server = chroma_server.ChromaServer(configured.chroma_url)
            if not path:
                source = mirror.Mirror(self._server)
        self._is_asked_to_publish = bool(chroma_url or not path)
        self._shelf = Shelf(source, self._embedders, self._tenant_key)
        if self._tenant_key and database.exists(self.path):
            self._take_tenant_key()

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
        """Make the index mirror these files, folders and URLs. Files ingested from elsewhere are left alone.

        Each of `include`, `exclude` and `metadata` holds for a path until it is given again.
        """
        from selfrag.index import owners, renames, roots, sites, sync

        if not paths:
            raise InputError("There is nothing to ingest; name a file, a folder or a URL.")
        if not isinstance(metadata, Mapping | None):
            raise InputError('The metadata must be a mapping, such as {"team": "red"}.')
        given = Given(_patterns(include), _patterns(exclude), None if metadata is None else as_json(metadata))
        named = [roots.Root.at(path) for path in paths if not is_url(path)]
        urls = [sites.root_at(str(path)) for path in paths if is_url(path)]
        readers = sync.Readers(loader, self._readers)
        absent = [root for root in named if not root.exists]
        for root in absent:
            if not self._holds_files_from(root.real):
                raise roots.no_such_path(root.given)
        with self._writing(progress, replace_published) as writer:
            roots.follow_move(writer.store, self.path)
            roots.follow_links(writer.store, named)
            renames.follow(writer, named, given, self.path)
            urls_by_tenant = owners.by_tenant(writer.store, urls, given)
            for tenant, its_roots in owners.by_tenant(writer.store, named, given).items():
                sync.Sync(writer, tenant, given, readers, self.path).run(its_roots)
            for tenant, its_urls in urls_by_tenant.items():
                sites.SiteSync(writer, tenant, given, readers).run(its_urls)
        if absent and writer.report.set_aside:
            raise InputError(f"{roots.no_such_path(absent[0].given)} Its documents are kept, but are not searched.")
        return writer.report

    def add_documents(
        self, documents: "Iterable[Document]", replace: Literal["source", "id"] | None = None
    ) -> SyncReport:
        """Index LangChain documents, with their metadata.

        Each replaces the earlier one with its id, or if it has none, those with its source. If their metadata differ,
        that is an error, unless `replace` says what to match by.
        """
        from selfrag.index.documents import add, checked_documents

        batch = checked_documents(documents, replace)
        with self._writing(None) as writer:
            add(writer, batch, replace)
        return writer.report

    def remove(self, *paths: PathLike, filter: Mapping[str, Any] | None = None) -> int:
        """Forget these files, folders, sources or ids; or what has this metadata; or with both, what both name.

        Returns how many files that was.
        """
        from selfrag.index import removal

        wanted = Filter().narrowed({"filter": filter})
        if not paths and not wanted:
            raise InputError("There is nothing to remove; name a path, or give a filter (--where KEY=VALUE).")
        if not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError("Pass each path as an argument of its own, and a filter as filter=.")
        if not database.exists(self.path):
            raise database.empty_index(self.path)
        with self._writing(None) as writer:
            store = writer.store
            try:
                doomed = removal.chosen(store, [os.fspath(path) for path in paths], wanted)
            except InputError:
                self._publish(store, replace=False)  # an earlier removal may have stopped short of the server
                raise
            removed = removal.remove(store, doomed)
            stale_copy = self._abandon_unreachable_copy(store)
        if stale_copy:
            raise StorageError(
                f"It is removed here, but not from the copy at {stale_copy}; "
                "set SELFRAG_CHROMA_URL for that server, and run this again."
            )
        return removed

    def search(self, query: str, k: int = 8, *, search_kwargs: Mapping[str, Any] | None = None) -> list[Passage]:
        return self._shelf.search(query, k, Filter().narrowed(search_kwargs or {}))

    def as_retriever(self, k: int | None = None, *, search_kwargs: Mapping[str, Any] | None = None) -> "IndexRetriever":
        """`search_kwargs` may have `filter` (metadata), `in` (files or folders) and `k`.

        With no `k` it returns 8 passages, and lets the graph take as many as its budget holds.
        """
        from selfrag.index.retriever import IndexRetriever

        Filter().narrowed(search_kwargs or {})  # a bad one fails now
        return IndexRetriever(shelf=self._shelf, k=k, search_kwargs=dict(search_kwargs or {}))

    def status(self, *, filter: Mapping[str, Any] | None = None) -> Status:
        with self._reading() as store:
            database.check(store.db, self.path)
            return status_of(store, self.path, Filter().narrowed({"filter": filter}))

    def probe(self) -> None:
        """Raise now what the first question would, such as an empty index or another embedder."""
        self._shelf.probe()

    def roots(self) -> list[str]:
        """The paths and URLs that were ingested, for whoever keeps the index current."""
        with self._reading() as store:
            return store.roots()

    def _holds_files_from(self, path: Path) -> bool:
        if not database.exists(self.path):
            return False
        with self._reading() as store:
            return store.holds_files_from(path)

    def _take_tenant_key(self) -> None:
        with self._reading() as store:
            stored = store.meta("tenant_key")
        tenants.key_in_force(stored, self._tenant_key)
        if not stored:
            with self._writing(None):
                pass  # every write begins by storing it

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
            recorded = Recorded.read(store.meta) if not store.vectors.is_empty() else None
            embedder = partial(self._embedders.matching, recorded, self.path)
            if self._embedders.named:
                embedder()  # a mismatch fails before any change
            key = tenants.key_in_force(store.meta("tenant_key"), self._tenant_key)
            if key and not store.meta("tenant_key"):
                tenants.take_key(store, key)
            with IndexWriter(store, embedder, progress) as writer:
                yield writer
            old_passages.complete(store)
            store.drop_unused_vectors()
            database.erase_removed_text(db)
            writer.report.files, writer.report.passages = store.count_files(), store.count_passages()
            ChromaFolder(self.path).catch_up(store, changed=store.version() != before)
            self._publish(store, replace_published)

    def _publish(self, store: Store, replace: bool) -> None:
        if self._server and (self._is_asked_to_publish or replace or self._has_a_copy_on_the_server(store)):
            from selfrag.index.publishing import publish

            publish(self._server, store, replace)

    def _has_a_copy_on_the_server(self, store: Store) -> bool:
        return self._server is not None and self._server.name == store.meta("published_at")

    def _abandon_unreachable_copy(self, store: Store) -> str | None:
        """Where the index was published, if that server is not set now. It is told once: the server may be retired."""
        published_at: str | None = store.meta("published_at")
        if not published_at or self._has_a_copy_on_the_server(store):
            return None
        store.set_meta("published_at", "")
        return published_at

    @contextmanager
    def _ingest_lock(self) -> Iterator[None]:
        lock = FileLock(self.path / "ingest.lock", mode=0o600)
        with database.explained_failures(self.path):
            if self.path.is_file():
                raise InputError(f"{self.path} is a file; the index must be a folder.")
            if not (self.path / database.FILE_NAME).exists() and (self.path / "chroma").exists():
                raise InputError(
                    f"{self.path} holds a `chroma` folder but no index; delete it, or name another folder."
                )
            private_folder(self.path, _OWN_FILES)
            private_file(self.path / database.FILE_NAME)  # SQLite's log takes the same permissions
            try:
                lock.acquire(timeout=0)
            except Timeout:
                log.info("Waiting for another ingest into %s to finish", self.path)
                lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _patterns(given: Sequence[str] | None) -> list[str] | None:
    """An empty pattern is none, which is how a command line clears them."""
    if given is None:
        return None
    return [pattern for pattern in ([given] if isinstance(given, str) else given) if pattern]
