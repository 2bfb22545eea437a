"""How an embedder's makers say to use it: the prompts to put first, and how its tokens become one vector."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from selfrag.errors import InputError
from selfrag.models.onnx.cache import built_folder
from selfrag.models.onnx.network import Floats
from selfrag.models.onnx.source import Source

# In the order in which sentence-transformers joins them.
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls_token": lambda states: states[0],
    "max_tokens": lambda states: states.max(axis=0),
    "mean_tokens": lambda states: states.mean(axis=0),
    "mean_sqrt_len_tokens": lambda states: states.sum(axis=0) / np.sqrt(len(states)),
    "weightedmean_tokens": lambda states: np.average(states, axis=0, weights=range(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}


class Recipe(NamedTuple):
    query_prompt: str = ""
    passage_prompt: str = ""
    pooling: tuple[str, ...] = ("mean_tokens",)
    pools_prompt: bool = True

    def pooled(self, states: Floats) -> Floats:
        """One vector for a text, from those of its tokens."""
        return np.concatenate([_POOLINGS[each](states) for each in self.pooling])


@lru_cache(maxsize=16)
def stated_recipe(name: str, otherwise: Recipe) -> Recipe:
    """The recipe in the model's sentence-transformers files, with whatever they leave out taken from `otherwise`."""
    model, pooling = _stated_files(name)
    prompts = model.get("prompts") or {}
    for_any_text = prompts.get(model.get("default_prompt_name"))
    for_passages = prompts.get("document") or prompts.get("passage") or prompts.get("corpus")
    return Recipe(
        query_prompt=prompts.get("query") or for_any_text or otherwise.query_prompt,
        passage_prompt=for_passages or for_any_text or otherwise.passage_prompt,
        pooling=_pooling_modes(name, pooling) or otherwise.pooling,
        pools_prompt=pooling.get("include_prompt", True),
    )


def _stated_files(name: str) -> list[dict[str, Any]]:
    """The model's settings and its pooling's. A copy is kept beside the built model, so that they need no network."""
    copy = Path(f"{built_folder(name, 'states')}.recipe.json")
    try:
        files: list[dict[str, Any]] = json.loads(copy.read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        source = Source(name)
        files = [source.json("config_sentence_transformers.json"), source.json("1_Pooling/config.json")]
        copy.write_text(json.dumps(files))
    return files


def _pooling_modes(name: str, pooling: dict[str, Any]) -> tuple[str, ...]:
    """Older files have a flag for each mode: "pooling_mode_cls_token". Newer ones name one or several: "cls"."""
    modes = [mode for mode in _POOLINGS if pooling.get(f"pooling_mode_{mode}")]
    short_names = pooling.get("pooling_mode") or []
    if isinstance(short_names, str):
        short_names = [short_names]
    for short_name in short_names:
        matching = [mode for mode in _POOLINGS if mode.startswith(short_name)]
        if not matching:
            raise InputError(f"The embedder {name} pools by {short_name!r}, which selfrag cannot do; name another.")
        modes.append(matching[0])
    return tuple(dict.fromkeys(modes))
