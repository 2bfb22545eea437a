"""Which passages a filter lets through. The tables for that are built once for each version of the index."""

import json
import os
import threading
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from selfrag.filters import Filter, tags
from selfrag.index.paths import Origin, within
from selfrag.index.store import Store
from selfrag.text.clean import encodable

Ids = NDArray[np.int64]


class Selection(NamedTuple):
    has_passage: NDArray[np.bool_]  # by passage id
    vectors: Ids  # in order
    passages: Ids  # for each of those, one that is let through: two tenants may share a text
    files: list[int]  # those that could not be read too


class _Group(NamedTuple):
    """The passages of one file that have the same metadata of their own, so that no filter can part them."""

    file: int
    own_metadata: str | None


class _File(NamedTuple):
    origin: Origin
    metadata: dict[str, Any]
    identity: dict[str, str | None]  # the keys that every document has
    is_set_aside: bool


class Selector:
    def __init__(self, *, with_set_aside: bool = False) -> None:
        self._with_set_aside = with_set_aside
        self._lock, self._version = threading.Lock(), ""
        self._selections: LRUCache[Filter, Selection] = LRUCache(32)

    def select(self, store: Store, wanted: Filter) -> Selection:
        with self._lock:
            if self._version != store.version():
                self._load(store)
            if wanted not in self._selections:
                self._selections[wanted] = self._selection(self._admitted_groups(wanted))
            return self._selections[wanted]

    def _load(self, store: Store) -> None:
        files = _files(store)
        groups: dict[_Group, int] = {}
        rows = []
        for passage, vector, file, own in store.db.execute("SELECT id, vector_id, file_id, metadata FROM passages"):
            rows.append((passage, vector, groups.setdefault(_Group(file, own), len(groups))))
        for unread in files.keys() - {group.file for group in groups}:
            groups[_Group(unread, None)] = len(groups)
        self._passage_ids, self._vector_ids, self._group_of_passage = np.array(rows, np.int64).reshape(-1, 3).T
        self._file_ids = np.array([group.file for group in groups], np.int64)
        self._origins = [files[group.file].origin for group in groups]
        self._is_set_aside = np.array([files[group.file].is_set_aside for group in groups], bool)
        self._tagged: dict[tuple[str, str], list[int]] = defaultdict(list)
        for group, number in groups.items():
            file = files[group.file]
            for tag in tags(file.metadata | json.loads(group.own_metadata or "{}") | file.identity):
                self._tagged[tag].append(number)
        self._selections.clear()
        self._version = store.version()

    def _admitted_groups(self, wanted: Filter) -> NDArray[np.bool_]:
        admitted = np.ones(len(self._origins), bool)
        for key, values in wanted.where:
            tagged = np.zeros_like(admitted)
            for value in values:
                tagged[self._tagged.get((key, value), [])] = True
            admitted &= tagged
        # Before any are set aside, so that a path does not come to mean another folder while its own is unmounted.
        for paths in wanted.within:
            named = within(paths, {self._origins[group] for group in np.flatnonzero(admitted)})
            admitted &= np.array([origin in named for origin in self._origins], bool)
        return admitted if self._with_set_aside else admitted & ~self._is_set_aside

    def _selection(self, admitted: NDArray[np.bool_]) -> Selection:
        is_chosen = admitted[self._group_of_passage]
        passages = self._passage_ids[is_chosen]
        has_passage = np.zeros(self._passage_ids.max(initial=0) + 1, bool)
        has_passage[passages] = True
        vectors, first = np.unique(self._vector_ids[is_chosen], return_index=True)
        return Selection(has_passage, vectors, passages[first], np.unique(self._file_ids[admitted]).tolist())


def _files(store: Store) -> dict[int, _File]:
    files = {}
    rows = store.db.execute("SELECT id, source, root, title, date, metadata, set_aside FROM files")
    for number, source, root, title, date, metadata, set_aside in rows:
        origin = Origin(source, encodable(os.fsdecode(root)))
        identity = {"source": source, "title": title, "date": date}
        files[number] = _File(origin, json.loads(metadata or "{}"), identity, set_aside is not None)
    return files
