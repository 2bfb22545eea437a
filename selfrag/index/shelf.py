"""All that is read from an index, or from a replica's mirror of one. Each way in takes the caller's filter."""

import io
import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, BinaryIO

from cachetools import LRUCache

from selfrag.errors import FailedReading, InputError, StorageError
from selfrag.extracts import Computed, Excerpt, Family, Glimpse, Survey, TablePlace
from selfrag.filters import Filter, in_force
from selfrag.index import catalogue, database, library, naming, sampling, tenants
from selfrag.index.embedder_choice import EmbedderChoice, Recorded
from selfrag.index.kin import Kin, has_amendments
from selfrag.index.search import hybrid_search
from selfrag.index.selection import Selection, Selector
from selfrag.index.sql import run_query
from selfrag.index.store import Store
from selfrag.index.stored_passages import text_digest
from selfrag.index.vectors import VectorSearch
from selfrag.index.view import View
from selfrag.models.onnx.network import Floats
from selfrag.records import Collection, Passage, checked_question

if TYPE_CHECKING:
    from selfrag.index.mirror import Mirror

CHECK_PAUSE = 20  # times as long as the last check took


class Shelf:
    def __init__(self, source: "Path | Mirror", embedders: EmbedderChoice, tenant_key: str | None) -> None:
        self._embedders, self._given_key = embedders, tenant_key
        self._mirror = None if isinstance(source, Path) else source
        self.path = source if isinstance(source, Path) else source.folder
        self.name = self._mirror.name if self._mirror else str(source)  # the same for every Index on the same documents
        self._vectors, self._selector = VectorSearch(self.path), Selector()
        self._descriptions: LRUCache[tuple[str, Filter], Collection] = LRUCache(256)
        self._kin: LRUCache[tuple[str, Filter], Kin] = LRUCache(8)
        self._amended: LRUCache[str, bool] = LRUCache(1)
        self._query_vectors: LRUCache[tuple[str, Recorded], Floats] = LRUCache(256)
        self._lock, self._next_check = Lock(), -math.inf

    def search(self, query: str, k: int, wanted: Filter, *, widely: bool = False) -> list[Passage]:
        query = checked_question(query)
        if not isinstance(k, int) or k < 1:
            raise InputError(f"k is {k}; ask for at least one passage.")
        with self._view(wanted) as view:
            return self._search_for(query, widely=widely)(view, k)

    def describe(self, wanted: Filter) -> Collection:
        """Its version differs from one filter to another, so that nothing remembered passes between them."""
        with self._reading() as store, self._lock:
            wanted = self._in_full(wanted, store.meta("tenant_key"))
            key = store.version(), wanted
            if key not in self._descriptions:
                self._descriptions[key] = catalogue.collection(store, self._select(store, wanted))
            described = self._descriptions[key]
        mark = f":{text_digest(json.dumps(wanted)).hex()}" if wanted else ""
        return described | {"version": described["version"] + mark}

    def listing(self, wanted: Filter) -> catalogue.Listing:
        with self._view(wanted) as (store, selection):
            return catalogue.listing(store, selection)

    def editions(self, wanted: Filter) -> dict[str, str]:
        with self._view(wanted) as (store, selection):
            return catalogue.editions(store, selection)

    def open_original(self, name: str, wanted: Filter) -> tuple[BinaryIO, str] | None:
        with self._view(wanted) as (store, selection):
            original = catalogue.original_of(store, name, selection)
        if original is None:
            return None
        file: BinaryIO | None
        if self._mirror:
            content = self._mirror.original(*original)
            file = None if content is None else io.BytesIO(content)
        else:
            file = catalogue.open_unchanged(*original)
        return None if file is None else (file, original.path)

    def read(self, name: str, section: str | None, most: int, wanted: Filter) -> Excerpt | None:
        """A file, or a section with its subsections. None unless the names fit exactly one file, and some of it."""
        with self._view(wanted) as view:
            source = naming.source_named(name, view.store.sources(view.selection.files if view.selection else None))
            if source is None:
                return None
            numbers = []
            for number, headings in view.store.sections(source).items():
                if view.allows(number) and (not section or naming.is_under(headings, section)):
                    numbers.append(number)
            return Excerpt(view.passages(numbers[:most]), len(numbers)) if numbers else None

    def sample(self, most: int, wanted: Filter) -> list[Passage]:
        with self._view(wanted) as view:
            return sampling.sample(view, most)

    def glimpse(self, query: str, wanted: Filter) -> Glimpse:
        with self._view(wanted) as view:
            return library.glimpse(view, self._search_for(query))

    def compute(self, query: str, table: TablePlace | None, wanted: Filter) -> Computed:
        with self._view(wanted) as view:
            return run_query(view, query, table)

    def best_of_each(self, query: str, within: str | None, passages: int, most: int, wanted: Filter) -> Survey:
        with self._view(wanted) as view:
            sources = None
            if within:
                try:
                    inside = self._narrowed(view.store, wanted.narrowed({"in": within}))
                except InputError as error:
                    raise FailedReading(str(error)) from None
                sources = view.store.sources(inside.selection.files if inside.selection else None)
            kin = self._kin_of(view, wanted)
            return library.best_of_each(view, kin, self._search_for(query), sources, passages, most)

    def later(self, found: Sequence[Passage], query: str, wanted: Filter, only_amendments: bool) -> list[Passage]:
        if not found:
            return []
        with self._view(wanted) as view:
            if only_amendments and not self._has_amendments(view.store):
                return []
            kin = self._kin_of(view, wanted)
            return library.later_passages(view, kin, self._search_for(query), found, only_amendments)

    def families(self, wanted: Filter) -> list[Family]:
        with self._view(wanted) as view:
            return self._kin_of(view, wanted).families()

    def recall(self, keys: Sequence[Sequence[Any]], wanted: Filter) -> list[Passage]:
        """The passages of these sources and ids; none unless all are there."""
        names = [name for _, name in keys]
        found: dict[str, Passage] = {}
        with self._view(wanted) as view:
            for source in {source for source, _ in keys}:
                found |= {each["id"]: each for each in view.passages(view.store.of_source(source))}
        return [found[name] for name in names] if found.keys() >= set(names) else []

    def probe(self) -> None:
        """Raise now what the first question would, such as an empty index or another embedder. It reads no document."""
        with self._reading() as store:
            self._embedders.query_vector("probe", Recorded.read(store.meta), self.name)

    def check(self) -> None:
        """For a health probe, which comes too often to read every page of a large index each time."""
        with self._reading() as store:
            if (started := time.monotonic()) > self._next_check:
                database.check(store.db, self.path)
                self._next_check = started + CHECK_PAUSE * (time.monotonic() - started)

    def _search_for(self, query: str, *, widely: bool = False) -> library.Search:
        """One question searches with the same words several times, and they are embedded once."""

        def search(view: View, k: int) -> list[Passage]:
            key = query, Recorded.read(view.store.meta)
            with self._lock:
                vector = self._query_vectors.get(key)
            if vector is None:
                vector = self._embedders.query_vector(*key, self.name)
                with self._lock:
                    self._query_vectors[key] = vector
            return hybrid_search(view, self._vectors, query, vector, k, widely=widely)

        return search

    def _has_amendments(self, store: Store) -> bool:
        """Most collections have none, and kin takes half a second to work out for each thousand files."""
        version = store.version()
        with self._lock:
            if version not in self._amended:
                self._amended[version] = has_amendments(store)
            return self._amended[version]

    def _kin_of(self, view: View, wanted: Filter) -> Kin:
        key = view.store.version(), self._in_full(wanted, view.store.meta("tenant_key"))
        with self._lock:
            if key not in self._kin:
                self._kin[key] = Kin(view)
            return self._kin[key]

    def _in_full(self, wanted: Filter, stored_key: str | None) -> Filter:
        """With the filter of a question that is under way: all of it on its own index, and its tenant on another."""
        key = tenants.key_in_force(stored_key, self._given_key)
        for order in in_force():
            if order.index_name == self.name:
                wanted = wanted.joined(order.wanted)
            elif not wanted.on_key(key):
                wanted = wanted.joined(order.wanted.on_key(key))
        tenants.require_pin(key, wanted)
        return wanted

    def _select(self, store: Store, wanted: Filter) -> Selection | None:
        return self._selector.select(store, wanted) if wanted or store.has_set_aside() else None

    @contextmanager
    def _view(self, wanted: Filter) -> Iterator[View]:
        with self._reading() as store:
            yield self._narrowed(store, wanted)

    def _narrowed(self, store: Store, wanted: Filter) -> View:
        return View(store, self._select(store, self._in_full(wanted, store.meta("tenant_key"))))

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        if self._mirror:
            self._mirror.catch_up()
        with database.reading(self.path) as db:
            store = Store(db)
            if self._mirror and store.is_empty():
                raise StorageError(f"{self.name} is empty; run `selfrag ingest` with the same SELFRAG_CHROMA_URL.")
            if store.is_empty():
                raise database.empty_index(self.path)
            yield store
