"""The three cross-encoders and the embedder. Scores are remembered, since several roles ask about the same passage."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfrag.errors import InputError
from selfrag.models.embedders import LocalEmbedder
from selfrag.models.onnx.network import Floats, load
from selfrag.settings import settings

MAX_SPAN_TOKENS = 40
ENGLISH_ONLY = "The local models read only English, and the {} seems to be in another language; use --model."


class Reading(NamedTuple):
    """What the reader makes of a text, token by token."""

    offsets: NDArray[np.int64]  # of its last character, in the text
    margins: Floats  # how much likelier the best answer that starts with it is than none, as a logit

    def best_margin(self, start: int, end: int, default: float) -> float:
        """Of the answers that start between these characters."""
        inside = self.margins[(self.offsets >= start) & (self.offsets < end)]
        return float(inside.max()) if len(inside) else default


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

    def _read(self, question: str, text: str) -> Reading:
        network = load(self._names.reader, "spans")
        encoding = network.encode(question[:1].upper() + question[1:].rstrip("?. ") + "?", text)  # as it is used to
        starts, ends = network.run(encoding).T
        in_text = np.array([part == 1 for part in encoding.sequence_ids])
        short = np.tril(np.triu(np.outer(in_text, in_text)), MAX_SPAN_TOKENS)
        margins = np.where(short, np.add.outer(starts, ends), -100).max(axis=1) - starts[0] - ends[0]
        offsets = np.array([end - 1 for _, end in encoding.offsets])
        return Reading(offsets[in_text], margins[in_text])

    def infer(self, premise: str, claim: str) -> Inference:
        network = load(self._names.nli, "classes")
        labels = {label.lower(): int(position) for position, label in network.config["id2label"].items()}
        if not {"entailment", "contradiction"} <= labels.keys():
            raise InputError(f"{self._names.nli} has no entailment label; set SELFRAG_NLI to an NLI model.")
        odds = np.exp(network.run(network.encode(premise, claim))[0])
        return Inference(*(float(odds[labels[name]] / odds.sum()) for name in ("entailment", "contradiction")))
