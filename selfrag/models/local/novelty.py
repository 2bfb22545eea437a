"""How much of a claim is new. The embedder tells a synonym from a fresh fact, since it reads a word in its sentence."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from selfrag.models.onnx.network import Floats, load
from selfrag.settings import DEFAULT_EMBEDDER


def novelty(new_words: Sequence[str], claim: str, evidence: str) -> float:
    """The sum, over some of the claim's words, of how unlike each is to the likest word of the evidence.

    One word gives from 0 to about 1: little for "buy" beside "purchase", and much for "car" beside "laptop".
    """
    said, written = _word_vectors(claim), np.array(list(_word_vectors(evidence).values()))
    total = 0.0
    for word in new_words:
        likeness = float(np.max(written @ said[word])) if word in said and len(written) else 0.0
        total += 1 - likeness
    return total


@lru_cache(maxsize=16)
def _word_vectors(text: str) -> dict[str, Floats]:
    """For each word, in lower case, the direction of its tokens' states. Words beyond the model's window have none."""
    network = load(DEFAULT_EMBEDDER, "states")
    encoding = network.encode(text)
    states = network.run(encoding)
    tokens_by_word: dict[int, list[int]] = defaultdict(list)
    for token, word in enumerate(encoding.word_ids):
        if word is not None:  # else it marks the start or the end
            tokens_by_word[word].append(token)
    offsets, vectors = encoding.offsets, {}
    for tokens in tokens_by_word.values():
        start, end = offsets[tokens[0]][0], offsets[tokens[-1]][1]
        vector = states[tokens].sum(axis=0)
        vectors[text[start:end].lower()] = vector / np.linalg.norm(vector)
    return vectors
