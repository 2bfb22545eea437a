"""Hybrid search: the rankings by vector and by word, fused."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from selfrag.index import lexical
from selfrag.index.selection import Selection
from selfrag.index.store import Store
from selfrag.index.vectors import VectorSearch
from selfrag.records import Passage
from selfrag.settings import DEFAULT_EMBEDDER
from selfrag.text.words import is_mostly_latin

DEPTH = 50
_DAMPING = 10  # reciprocal rank fusion; low, so that the top of either ranking is near the top of the whole
_WEIGHT_OF_A_GUESS = 0.25


def hybrid_search(
    store: Store, vectors: VectorSearch, query: str, vector: NDArray[np.float32], k: int, among: Selection | None
) -> list[Passage]:
    depth = max(k, DEPTH)
    nearest = vectors.nearest(store, vector, depth, among.vectors if among else None)
    if among:
        by_vector = among.passages[np.searchsorted(among.vectors, nearest)].tolist()
        by_word = lexical.search(store.db, query, depth, admits=among.has_passage.__getitem__)
    else:
        by_vector = store.vectors.passages_of(nearest)
        by_word = lexical.search(store.db, query, depth, admits=None)
    best = _fused(by_vector, by_word, _weight_of_vectors(store, query))[:k]
    passages = store.passages(best)
    return [passages[passage_id] for passage_id in best]


def _weight_of_vectors(store: Store, query: str) -> float:
    """The default embedder learnt only English, and sees little more than the letters of Russian or Hindi."""
    if not is_mostly_latin(query) and store.meta("embedder") == DEFAULT_EMBEDDER:
        return _WEIGHT_OF_A_GUESS
    return 1


def _fused(by_vector: list[int], by_word: list[int], weight_of_vectors: float) -> list[int]:
    """Best first. Each ranking gives a passage more, the higher it has it."""
    scores: dict[int, float] = defaultdict(float)
    for ranking, weight in ((by_vector, weight_of_vectors), (by_word, 1)):
        for rank, passage_id in enumerate(ranking, 1):
            scores[passage_id] += weight / (_DAMPING + rank)
    return sorted(scores, key=lambda passage_id: -scores[passage_id])
