"""All that is read from an index, or from its published copy. Each way in takes the caller's filter."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, BinaryIO

from cachetools import LRUCache

from selfrag.errors import InputError
from selfrag.filters import Filter
from selfrag.index import catalogue, database, naming
from selfrag.index.embedder_choice import EmbedderChoice
from selfrag.index.search import hybrid_search
from selfrag.index.selection import Selection, Selector
from selfrag.index.store import Store, text_digest
from selfrag.index.vectors import VectorSearch
from selfrag.records import MOST_READ, Collection, Excerpt, Passage, checked_question

if TYPE_CHECKING:
    from selfrag.index.published import Published

CHECK_PAUSE = 20  # times as long as the last check took


class Shelf:
    def __init__(self, path: Path, embedders: EmbedderChoice, published: "Published | None") -> None:
        self.path, self._embedders, self._published = path, embedders, published
        self._vectors, self._selector = VectorSearch(path), Selector()
        self._descriptions: LRUCache[tuple[str, Filter], Collection] = LRUCache(256)
        self._lock, self._next_check = Lock(), -math.inf

    def search(self, query: str, k: int, wanted: Filter) -> list[Passage]:
        query = checked_question(query)
        if not isinstance(k, int) or k < 1:
            raise InputError(f"k is {k}; ask for at least one passage.")
        if self._published:
            return self._published.search(query, k, wanted)
        with self._reading() as store:
            vector = self._embedders.query_vector(query, store.meta("embedder"), store.meta("dimensions"), self.path)
            return hybrid_search(store, self._vectors, query, vector, k, self._select(store, wanted))

    def describe(self, wanted: Filter) -> Collection:
        """Its version differs from one filter to another, so that nothing remembered passes between them."""
        mark = f":{text_digest(json.dumps(wanted)).hex()}" if wanted else ""
        if self._published:
            described = self._published.describe(wanted)
            return described | {"version": described["version"] + mark}
        with self._reading() as store, self._lock:
            if (key := (store.version(), wanted)) not in self._descriptions:
                described = catalogue.describe(store, wanted, self._select(store, wanted))
                self._descriptions[key] = described | {"version": store.version() + mark}
            return self._descriptions[key]

    def listing(self, wanted: Filter) -> catalogue.Listing:
        if self._published:
            return self._published.listing(wanted)
        with self._reading() as store:
            return catalogue.listing(store, wanted, self._select(store, wanted))

    def open_original(self, name: str) -> tuple[BinaryIO, str] | None:
        if self._published:
            return None
        with self._reading() as store:
            return catalogue.open_original(store, name)

    def read(self, name: str, section: str | None, wanted: Filter) -> Excerpt | None:
        """A file, or a section with its subsections. None unless the names fit exactly one file, and some of it."""
        if self._published:
            return None
        with self._reading() as store:
            selection = self._select(store, wanted)
            source = naming.source_named(name, store.sources(selection.files if selection else None))
            if source is None:
                return None
            numbers = []
            for number, headings in store.sections(source).items():
                is_allowed = selection is None or selection.has_passage[number]
                if is_allowed and (not section or naming.is_under(headings, section)):
                    numbers.append(number)
            return Excerpt(self._admitted(store, numbers[:MOST_READ], wanted), len(numbers)) if numbers else None

    def recall(self, keys: Sequence[Sequence[Any]], wanted: Filter) -> list[Passage]:
        """The passages of these sources and ids; none unless all are there."""
        if self._published:
            return self._published.recall([name for _, name in keys], wanted)
        with self._reading() as store:
            numbers = [number for source in {source for source, _ in keys} for number in store.of_source(source)]
            found = {each["id"]: each for each in self._admitted(store, numbers, wanted)}
        return [found[name] for _, name in keys] if all(name in found for _, name in keys) else []

    def check(self) -> None:
        """For a health probe, which comes too often to read a large index each time."""
        if not self._published and (started := time.monotonic()) > self._next_check:
            with self._reading() as store:
                database.check(store.db, self.path)
            self._next_check = started + CHECK_PAUSE * (time.monotonic() - started)

    def _admitted(self, store: Store, numbers: list[int], wanted: Filter) -> list[Passage]:
        selection = self._select(store, wanted)
        found = store.passages(each for each in numbers if not selection or selection.has_passage[each])
        return [found[number] for number in sorted(found)]

    def _select(self, store: Store, wanted: Filter) -> Selection | None:
        return self._selector.select(store, wanted) if wanted else None

    @contextmanager
    def _reading(self) -> Iterator[Store]:
        with database.reading(self.path) as db:
            if (store := Store(db)).is_empty():
                raise database.empty_index(self.path)
            yield store
