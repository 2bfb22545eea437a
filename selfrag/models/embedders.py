"""Text to unit vectors, by a local model or any LangChain embeddings."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from selfrag.errors import InputError
from selfrag.models.onnx.network import Floats, load
from selfrag.settings import DEFAULT_EMBEDDER, settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings


class Embedder(Protocol):
    name: str  # what the index records

    @property
    def window(self) -> int: ...
    def count_tokens(self, text: str) -> int: ...
    def embed_passages(self, texts: Sequence[str]) -> Floats: ...
    def embed_query(self, text: str) -> Floats: ...


def is_local(name: str) -> bool:
    return ":" not in name or Path(name).is_dir()


def make_embedder(spec: "str | Embeddings", base_url: str | None = None) -> Embedder:
    if not isinstance(spec, str):
        model = getattr(spec, "model", None) or getattr(spec, "model_name", None)
        return LangChainEmbedder(f"{type(spec).__name__}:{model if isinstance(model, str) else ''}", spec)
    return LocalEmbedder(spec) if is_local(spec) else LangChainEmbedder(spec, _connect(spec, base_url))


class LocalEmbedder:
    def __init__(self, name: str = DEFAULT_EMBEDDER) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        is_e5 = re.search(r"\be5\b", Path(name).name)  # that family was trained with these prefixes
        self._query_prefix, self._passage_prefix = ("query: ", "passage: ") if is_e5 else ("", "")

    @property
    def window(self) -> int:
        return load(self.name, "states").window - 2 - self.count_tokens(self._passage_prefix)

    def count_tokens(self, text: str) -> int:
        return load(self.name, "states").count_tokens(text)

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        return _unit([self._embed(self._passage_prefix + text) for text in texts])

    def embed_query(self, text: str) -> Floats:
        return _unit(self._embed(self._query_prefix + text))

    def _embed(self, text: str) -> Floats:
        network = load(self.name, "states")
        states = network.run(network.encode(text))
        vector: Floats = states[0] if network.config["first_token_pooling"] else states.mean(axis=0)
        return vector


class LangChainEmbedder:
    window = 256  # the smallest in common use; LangChain does not say

    def __init__(self, name: str, embeddings: "Embeddings") -> None:
        self.name, self._embeddings = name, embeddings

    def count_tokens(self, text: str) -> int:
        return len(re.findall(r"[A-Za-z]{1,6}|\S", text))

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        return self._call("embed_documents", list(texts))

    def embed_query(self, text: str) -> Floats:
        return self._call("embed_query", text)

    def _call(self, method: str, argument: object) -> Floats:
        from selfrag.models.chat.provider import outage

        try:
            return _unit(getattr(self._embeddings, method)(argument))
        except Exception as error:
            raise outage(error, self.name, self._embeddings) from None


def _connect(spec: str, base_url: str | None) -> "Embeddings":
    from langchain.embeddings import init_embeddings

    from selfrag.models.chat import provider

    vendor = spec.partition(":")[0]
    configured = settings(base_url=base_url)
    arguments = provider.credentials(vendor, configured.embeddings_base_url or configured.base_url)
    if "openai" in vendor:
        # Otherwise it downloads a tokenizer with no timeout, and sends token ids that other servers reject.
        arguments |= {"check_embedding_ctx_length": False, **provider.patience()}
    try:
        return init_embeddings(spec, **arguments)
    except Exception as error:
        raise InputError(f"Cannot set up the embedder {spec}: {provider.redact(error)}") from None


def _unit(vectors: Any) -> Floats:
    array = np.asarray(vectors, dtype=np.float32)
    scaled: Floats = array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12)
    return scaled
