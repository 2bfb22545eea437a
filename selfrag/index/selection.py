"""Which passages a filter lets through. The tables for that are built once for each version of the index."""

import json
import threading
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from selfrag.filters import Filter, is_within, spellings, tags
from selfrag.index.store import Store

Ids = NDArray[np.int64]


class Selection(NamedTuple):
    has_passage: NDArray[np.bool_]  # by passage id
    vectors: Ids  # in order
    passages: Ids  # for each of those, one that is let through: two tenants may share a text
    files: list[int]


class Selector:
    def __init__(self) -> None:
        self._lock, self._version = threading.Lock(), ""
        self._selections: LRUCache[Filter, Selection] = LRUCache(32)

    def select(self, store: Store, wanted: Filter) -> Selection:
        with self._lock:
            if self._version != store.version():
                self._load(store)
            if wanted not in self._selections:
                self._selections[wanted] = self._select(wanted)
            return self._selections[wanted]

    def _load(self, store: Store) -> None:
        """Passages of one file with the same metadata are one group."""
        groups: dict[tuple[int, str | None], int] = {}
        rows = store.db.execute("SELECT id, vector_id, file_id, metadata FROM passages")
        table = [
            (number, vector, file, groups.setdefault((file, own), len(groups))) for number, vector, file, own in rows
        ]
        self._table = np.array(table, np.int64).reshape(-1, 4).T
        files = {row[0]: row[1:] for row in store.db.execute("SELECT id, source, title, date, metadata FROM files")}
        self._sources = [files[file][0] for file, _ in groups]
        self._tagged: dict[tuple[str, str], list[int]] = defaultdict(list)
        for (file, own), group in groups.items():
            source, title, date, shared = files[file]
            metadata = json.loads(shared or "{}") | json.loads(own or "{}")
            for tag in tags(metadata | {"source": source, "title": title, "date": date}):
                self._tagged[tag].append(group)
        self._selections.clear()
        self._version = store.version()

    def _select(self, wanted: Filter) -> Selection:
        admitted = np.ones(len(self._sources), bool)
        for key, values in wanted.where:
            tagged = np.zeros_like(admitted)
            tagged[[group for value in values for group in self._tagged.get((key, value), [])]] = True
            admitted &= tagged
        for paths in map(spellings, wanted.within):
            admitted &= np.array([is_within(source, paths) for source in self._sources], bool)
        passages, vectors, files, _ = self._table[:, admitted[self._table[3]]]
        has_passage = np.zeros(self._table[0].max(initial=0) + 1, bool)
        has_passage[passages] = True
        vectors, first = np.unique(vectors, return_index=True)
        return Selection(has_passage, vectors, passages[first], np.unique(files).tolist())
