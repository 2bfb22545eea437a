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
    scores: dict[int, float] = defaultdict(float)
    for ranking in (
        among.passages[np.searchsorted(among.vectors, nearest)].tolist()
        if among
        else store.passages_of_vectors(nearest),
        lexical.search(store.db, query, depth, among.has_passage.__getitem__ if among else None),
    ):
        for rank, passage_id in enumerate(ranking, 1):
            scores[passage_id] += 1 / (_DAMPING + rank)
    best = sorted(scores, key=lambda passage_id: -scores[passage_id])[:k]
    passages = store.passages(best)
    return [passages[passage_id] for passage_id in best]
