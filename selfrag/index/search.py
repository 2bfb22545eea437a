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
_WEIGHT_OF_ALL_TERMS = 1.25  # a passage with half of the query's terms counts half as much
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


class _Vote(NamedTuple):
    passage_id: int
    weight: float


_Ranking = list[_Vote]  # best first


def hybrid_search(
    view: View, vectors: VectorSearch, query: str, vector: NDArray[np.float32], k: int, *, widely: bool
) -> list[Passage]:
    """`widely` is for a reader of many passages: tables and neighbours then come before weak matches."""
    depth = max(k, DEPTH)
    deep = _DEEPER_FOR_TABLES * depth if widely else depth
    is_a_guess = _is_a_guess(view.store, query)
    nearest = _nearest(view, vectors, vector, deep)
    by_vector = [_Vote(passage_id, _WEIGHT_OF_A_GUESS if is_a_guess else 1) for passage_id in nearest]
    store, among = view
    hits = lexical.search(store.db, query, deep, admits=among.has_passage.__getitem__ if among else None)
    if widely or is_a_guess:
        by_word = [_Vote(hit.passage_id, 1) for hit in hits]
    else:  # a question in everyday words has many chance matches, which would crowd out what is near in meaning
        by_word = [_Vote(hit.passage_id, _WEIGHT_OF_ALL_TERMS * hit.share) for hit in hits]
    if widely:
        tables = _tables_of(view.store, [by_vector, by_word])
        scores = _shared_with_neighbours(view, _fused([by_vector[:depth], by_word[:depth], *tables]))
    else:
        scores = _fused([by_vector, by_word])
    best = sorted(scores, key=lambda passage_id: -scores[passage_id])[:k]
    passages = view.store.passages(best)
    return [passages[passage_id] for passage_id in best]


def _nearest(view: View, vectors: VectorSearch, vector: NDArray[np.float32], depth: int) -> list[int]:
    store, among = view
    nearest = vectors.nearest(store, vector, depth, among.vectors if among else None)
    if among:
        return list(among.passages[np.searchsorted(among.vectors, nearest)].tolist())
    return store.vectors.passages_of(nearest)


def _is_a_guess(store: Store, query: str) -> bool:
    """The default embedder learnt only English, and sees little more than the letters of Russian or Hindi."""
    return not is_mostly_latin(query) and store.meta("embedder") == DEFAULT_EMBEDDER


def _tables_of(store: Store, rankings: list[_Ranking]) -> list[_Ranking]:
    """A table is mostly figures, and ranks below the prose that talks about it. So tables also compete alone."""
    tables = with_rows(store.db, list(_fused(rankings)))
    of_tables = []
    for ranking in rankings:
        of_tables.append([_Vote(each, weight * _WEIGHT_OF_TABLES) for each, weight in ranking if each in tables])
    return of_tables


def _fused(rankings: list[_Ranking]) -> dict[int, float]:
    """Each ranking gives a passage more, the higher it has it."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (passage_id, weight) in enumerate(ranking, 1):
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
