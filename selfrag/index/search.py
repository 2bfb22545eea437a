"""Hybrid search: the rankings by vector and by word, fused."""

import json
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from selfrag.index import lexical
from selfrag.index.store import Store
from selfrag.index.vectors import VectorSearch
from selfrag.index.view import View
from selfrag.records import Passage
from selfrag.settings import DEFAULT_EMBEDDER
from selfrag.text.words import is_mostly_latin

DEPTH = 50
_DAMPING = 10  # reciprocal rank fusion; low, so that the top of either ranking is near the top of the whole
_WEIGHT_OF_A_GUESS = 0.25
_SHARE_OF_A_NEIGHBOUR = 0.25
_SHARE_OF_A_PART = 0.6  # a neighbour that holds more of the same table or list
# The passages of a file are numbered in reading order.
_NEIGHBOURS = """
SELECT found.id, beside.id, json_extract(found.part, '$.whole') = json_extract(beside.part, '$.whole')
FROM passages AS found CROSS JOIN passages AS beside
WHERE found.id IN (SELECT value FROM json_each(?))
    AND beside.id IN (found.id - 1, found.id + 1) AND beside.file_id = found.file_id
"""


def hybrid_search(
    view: View, vectors: VectorSearch, query: str, vector: NDArray[np.float32], k: int, *, with_neighbours: bool
) -> list[Passage]:
    store, among = view
    depth = max(k, DEPTH)
    nearest = vectors.nearest(store, vector, depth, among.vectors if among else None)
    if among:
        by_vector = among.passages[np.searchsorted(among.vectors, nearest)].tolist()
        by_word = lexical.search(store.db, query, depth, admits=among.has_passage.__getitem__)
    else:
        by_vector = store.vectors.passages_of(nearest)
        by_word = lexical.search(store.db, query, depth, admits=None)
    scores = _fused(by_vector, by_word, _weight_of_vectors(store, query))
    if with_neighbours:
        scores = _shared_with_neighbours(view, scores)
    best = sorted(scores, key=lambda passage_id: -scores[passage_id])[:k]
    passages = store.passages(best)
    return [passages[passage_id] for passage_id in best]


def _weight_of_vectors(store: Store, query: str) -> float:
    """The default embedder learnt only English, and sees little more than the letters of Russian or Hindi."""
    if not is_mostly_latin(query) and store.meta("embedder") == DEFAULT_EMBEDDER:
        return _WEIGHT_OF_A_GUESS
    return 1


def _fused(by_vector: list[int], by_word: list[int], weight_of_vectors: float) -> dict[int, float]:
    """Each ranking gives a passage more, the higher it has it."""
    scores: dict[int, float] = defaultdict(float)
    for ranking, weight in ((by_vector, weight_of_vectors), (by_word, 1)):
        for rank, passage_id in enumerate(ranking, 1):
            scores[passage_id] += weight / (_DAMPING + rank)
    return scores


def _shared_with_neighbours(view: View, scores: dict[int, float]) -> dict[int, float]:
    """The passages before and after each gain a share of its score: what a heading begins often runs on."""
    shared = defaultdict(float, scores)
    for found, neighbour, is_the_same_whole in view.store.db.execute(_NEIGHBOURS, [json.dumps(list(scores))]):
        if view.allows(neighbour):
            shared[neighbour] += scores[found] * (_SHARE_OF_A_PART if is_the_same_whole else _SHARE_OF_A_NEIGHBOUR)
    return shared
