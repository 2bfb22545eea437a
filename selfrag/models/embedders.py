"""Text to unit vectors, by a local model or any LangChain embeddings."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from selfrag.models.onnx.network import Floats, load
from selfrag.models.onnx.recipe import Recipe, stated_recipe
from selfrag.models.providers.deadline import within
from selfrag.outbound import own_server
from selfrag.settings import DEFAULT_EMBEDDER, settings

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

AS_STATED = " (as configured)"  # after a model's name, where its own recipe gives other vectors than the plain one


class Embedder(Protocol):
    @property
    def name(self) -> str: ...  # what the index records
    @property
    def url(self) -> str: ...  # of the user's own server, if it is on one
    @property
    def window(self) -> int: ...
    def count_tokens(self, text: str) -> int: ...
    def embed_passages(self, texts: Sequence[str]) -> Floats: ...
    def embed_query(self, text: str) -> Floats: ...


def is_local(name: str) -> bool:
    return ":" not in name or Path(name.removesuffix(AS_STATED)).is_dir()


def make_embedder(spec: "str | Embeddings", base_url: str | None = None, recorded: str | None = None) -> Embedder:
    if not isinstance(spec, str):
        model = getattr(spec, "model", None) or getattr(spec, "model_name", None)
        return LangChainEmbedder(f"{type(spec).__name__}:{model if isinstance(model, str) else ''}", spec)
    if not is_local(spec):
        from selfrag.models.providers.embeddings import connect

        return LangChainEmbedder(spec, connect(spec, base_url), settings().timeout)
    return LocalEmbedder(spec.removesuffix(AS_STATED), is_plain=bool(recorded and not recorded.endswith(AS_STATED)))


class LocalEmbedder:
    """With `is_plain`, it embeds as for an index made before models' own recipes were followed."""

    url = ""

    def __init__(self, name: str = DEFAULT_EMBEDDER, *, is_plain: bool = False) -> None:
        self.model = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._is_plain = is_plain or name == DEFAULT_EMBEDDER

    @property
    def name(self) -> str:
        return self.model if self._is_plain or self._recipe == self._plain_recipe else self.model + AS_STATED

    @property
    def window(self) -> int:
        return load(self.model, "states").window - 2 - self.count_tokens(self._recipe.passage_prompt)

    def count_tokens(self, text: str) -> int:
        return load(self.model, "states").count_tokens(text)

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        return _unit([self._embed(self._recipe.passage_prompt, text) for text in texts])

    def embed_query(self, text: str) -> Floats:
        return _unit(self._embed(self._recipe.query_prompt, text))

    @cached_property
    def _plain_recipe(self) -> Recipe:
        recipe = Recipe()
        if re.search(r"\be5\b", Path(self.model).name):  # "e5-small-v2" needs prompts that its files do not state
            recipe = Recipe(query_prompt="query: ", passage_prompt="passage: ")
        if load(self.model, "states").config["first_token_pooling"]:
            recipe = recipe._replace(pooling=("cls_token",))
        return recipe

    @cached_property
    def _recipe(self) -> Recipe:
        return self._plain_recipe if self._is_plain else stated_recipe(self.model, self._plain_recipe)

    def _embed(self, prompt: str, text: str) -> Floats:
        network = load(self.model, "states")
        states = network.run(network.encode(prompt + text))
        if prompt and not self._recipe.pools_prompt:
            states = states[1 + self.count_tokens(prompt) :]  # without the start token and the prompt
        return self._recipe.pooled(states)


class LangChainEmbedder:
    window = 256  # the smallest in common use; LangChain does not say

    def __init__(self, name: str, embeddings: "Embeddings", timeout: float | None = None) -> None:
        """An object that the user made has no `timeout` from us: it keeps its own settings."""
        self.name, self._embeddings, self._timeout = name, embeddings, timeout
        self.url = own_server(embeddings)

    def count_tokens(self, text: str) -> int:
        """An estimate: one token for up to six letters, and one for any other character."""
        return len(re.findall(r"[A-Za-z]{1,6}|\S", text))

    def embed_passages(self, texts: Sequence[str]) -> Floats:
        return self._call(partial(self._embeddings.embed_documents, list(texts)))

    def embed_query(self, text: str) -> Floats:
        return self._call(partial(self._embeddings.embed_query, text))

    def _call(self, embed: Callable[[], Any]) -> Floats:
        from selfrag.models.providers.failures import outage

        try:
            return _unit(within(self._timeout, embed) if self._timeout else embed())
        except Exception as error:
            raise outage(error, self.name, self._embeddings) from None


def _unit(vectors: Any) -> Floats:
    array = np.asarray(vectors, dtype=np.float32)
    scaled: Floats = array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-12)
    return scaled
