"""Hybrid search: the rankings by vector and by word, fused."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from selfrag.index import lexical
from selfrag.index.selection import Selection
from selfrag.index.store import Store
from selfrag.index.vectors import VectorSearch
from selfrag.records import Passage

DEPTH = 50
_DAMPING = 10  # reciprocal rank fusion; low, so that the top of either ranking is near the top of the whole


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
    best = _fused(by_vector, by_word)[:k]
    passages = store.passages(best)
    return [passages[passage_id] for passage_id in best]


def _fused(*rankings: list[int]) -> list[int]:
    """Best first. Each ranking gives a passage more, the higher it has it."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, passage_id in enumerate(ranking, 1):
            scores[passage_id] += 1 / (_DAMPING + rank)
    return sorted(scores, key=lambda passage_id: -scores[passage_id])
