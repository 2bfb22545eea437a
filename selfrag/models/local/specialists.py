"""The three cross-encoders and the embedder. Scores are remembered, since several roles ask about the same passage."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from selfrag.errors import InputError
from selfrag.models.embedders import LocalEmbedder
from selfrag.models.onnx.network import load
from selfrag.settings import settings

MAX_SPAN_TOKENS = 40
ENGLISH_ONLY = "The local models read only English, and the {} seems to be in another language; use --model."


class Span(NamedTuple):
    start: int
    end: int
    margin: float  # how much likelier this answer is than none, as a logit


class Inference(NamedTuple):
    entailment: float
    contradiction: float


class Specialists:
    """Each model is loaded when it is first asked."""

    def __init__(self) -> None:
        self._names = settings()
        self.relevance = lru_cache(maxsize=1024)(self._relevance)
        self.read = lru_cache(maxsize=256)(self._read)
        self._embed = lru_cache(maxsize=256)(LocalEmbedder().embed_query)

    def similarity(self, question: str, text: str) -> float:
        return float(self._embed(question) @ self._embed(text))

    def is_word(self, word: str) -> bool:
        """The reader's vocabulary is large, and knows letter case."""
        return load(self._names.reader, "spans").count_tokens(f" {word}") == 1

    def is_name(self, word: str) -> bool:
        return self.is_word(word.title()) and not self.is_word(word)

    def _relevance(self, question: str, text: str) -> float:
        """A logit: above 0, the text more likely answers than not."""
        network = load(self._names.reranker, "classes")
        return float(network.run(network.encode(question, text))[0, -1])

    def _read(self, question: str, text: str) -> Span:
        network = load(self._names.reader, "spans")
        encoding = network.encode(question[:1].upper() + question[1:].rstrip("?. ") + "?", text)  # as it is used to
        starts, ends = network.run(encoding).T
        offsets = encoding.offsets
        allowed = np.array([part == 1 for part in encoding.sequence_ids])
        short = np.tril(np.triu(np.outer(allowed, allowed)), MAX_SPAN_TOKENS)
        scores = np.where(short, np.add.outer(starts, ends), -100)
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        return Span(offsets[first][0], offsets[last][1], float(scores[first, last] - starts[0] - ends[0]))

    def infer(self, premise: str, claim: str) -> Inference:
        network = load(self._names.nli, "classes")
        labels = {label.lower(): int(position) for position, label in network.config["id2label"].items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise InputError(f"{self._names.nli} has no entailment label; set SELFRAG_NLI to an NLI model.")
        odds = np.exp(network.run(network.encode(premise, claim))[0])
        return Inference(*(float(odds[labels[name]] / odds.sum()) for name in ("entailment", "contradiction")))
