"""How common an English word is, read off BERT's vocabulary, which is in order of frequency."""

import math
from functools import lru_cache

from selfrag.models.onnx.network import load
from selfrag.settings import DEFAULT_EMBEDDER

_FIRST_WORD = 2000  # the ids below are marks and single characters


@lru_cache(maxsize=20_000)
def _rank(word: str) -> int | None:
    ids = load(DEFAULT_EMBEDDER, "states").encode(word).ids[1:-1]
    return ids[0] if len(ids) == 1 else None


def is_known(word: str) -> bool:
    return _rank(word) is not None


def rarity(word: str) -> float:
    """Near 0 for the commonest words, and 1 from about the 8,000th on."""
    rank = _rank(word)
    return 1.0 if rank is None else min(math.log(max(rank / _FIRST_WORD, 1.1), 5), 1.0)
