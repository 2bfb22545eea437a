"""Hybrid search: the rankings by vector and by word, fused."""

import json
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfrag.index import lexical
from selfrag.index.store import Store
from selfrag.index.stored_tables import with_rows
from selfrag.index.vectors import VectorSearch
from selfrag.index.view import View
from selfrag.records import Passage
from selfrag.settings import DEFAULT_EMBEDDER
from selfrag.text.words import is_mostly_latin

DEPTH = 50
_DAMPING = 10  # reciprocal rank fusion; low, so that the top of either ranking is near the top of the whole
_WEIGHT_OF_A_GUESS = 0.25
_WEIGHT_OF_TABLES = 0.5
_DEEPER_FOR_TABLES = 4  # times
_SHARE_OF_A_NEIGHBOUR = 0.25
_SHARE_OF_A_PART = 0.6  # a neighbour that holds more of the same table or list
# The passages of a file are numbered in reading order. It gives one row, which a busy process fetches far sooner.
_NEIGHBOURS = """
SELECT json_group_array(json_array(
    found.id, beside.id, json_extract(found.part, '$.whole') = json_extract(beside.part, '$.whole')
))
FROM passages AS found CROSS JOIN passages AS beside
WHERE found.id IN (SELECT value FROM json_each(?))
    AND beside.id IN (found.id - 1, found.id + 1) AND beside.file_id = found.file_id
"""


class _Ranking(NamedTuple):
    passage_ids: list[int]  # best first
    weight: float


def hybrid_search(
    view: View, vectors: VectorSearch, query: str, vector: NDArray[np.float32], k: int, *, widely: bool
) -> list[Passage]:
    """`widely` is for a reader of many passages: tables and neighbours then come before weak matches."""
    depth = max(k, DEPTH)
    if widely:
        deep = _rankings(view, vectors, query, vector, _DEEPER_FOR_TABLES * depth)
        rankings = [_Ranking(ids[:depth], weight) for ids, weight in deep]
        tables = _tables_of(view.store, deep)
        scores = _shared_with_neighbours(view, _fused(rankings + tables))
    else:
        scores = _fused(_rankings(view, vectors, query, vector, depth))
    best = sorted(scores, key=lambda passage_id: -scores[passage_id])[:k]
    passages = view.store.passages(best)
    return [passages[passage_id] for passage_id in best]


def _rankings(view: View, vectors: VectorSearch, query: str, vector: NDArray[np.float32], depth: int) -> list[_Ranking]:
    """By vector, and by word."""
    store, among = view
    nearest = vectors.nearest(store, vector, depth, among.vectors if among else None)
    if among:
        by_vector = among.passages[np.searchsorted(among.vectors, nearest)].tolist()
        by_word = lexical.search(store.db, query, depth, admits=among.has_passage.__getitem__)
    else:
        by_vector = store.vectors.passages_of(nearest)
        by_word = lexical.search(store.db, query, depth, admits=None)
    return [_Ranking(by_vector, _weight_of_vectors(store, query)), _Ranking(by_word, 1)]


def _weight_of_vectors(store: Store, query: str) -> float:
    """The default embedder learnt only English, and sees little more than the letters of Russian or Hindi."""
    if not is_mostly_latin(query) and store.meta("embedder") == DEFAULT_EMBEDDER:
        return _WEIGHT_OF_A_GUESS
    return 1


def _tables_of(store: Store, rankings: list[_Ranking]) -> list[_Ranking]:
    """A table is mostly figures, and ranks below the prose that talks about it. So tables also compete alone."""
    tables = with_rows(store.db, list(_fused(rankings)))
    of_tables = []
    for passage_ids, weight in rankings:
        of_tables.append(_Ranking([each for each in passage_ids if each in tables], weight * _WEIGHT_OF_TABLES))
    return of_tables


def _fused(rankings: list[_Ranking]) -> dict[int, float]:
    """Each ranking gives a passage more, the higher it has it."""
    scores: dict[int, float] = defaultdict(float)
    for passage_ids, weight in rankings:
        for rank, passage_id in enumerate(passage_ids, 1):
            scores[passage_id] += weight / (_DAMPING + rank)
    return scores


def _shared_with_neighbours(view: View, scores: dict[int, float]) -> dict[int, float]:
    """The passages before and after each gain a share of its score: what a heading begins often runs on."""
    shared = defaultdict(float, scores)
    (neighbours,) = view.store.db.execute(_NEIGHBOURS, [json.dumps(list(scores))]).fetchone()
    for found, neighbour, is_the_same_whole in json.loads(neighbours):
        if view.allows(neighbour):
            shared[neighbour] += scores[found] * (_SHARE_OF_A_PART if is_the_same_whole else _SHARE_OF_A_NEIGHBOUR)
    return shared
