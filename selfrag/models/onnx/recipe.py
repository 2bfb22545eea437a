"""How an embedder's makers say to use it: the prompts to put first, and how its tokens become one vector."""

import json
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from selfrag.errors import InputError
from selfrag.models.onnx.cache import built_folder
from selfrag.models.onnx.network import Floats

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
        return np.concatenate([_POOLINGS[each](states) for each in self.pooling])


@lru_cache(maxsize=16)
def stated_recipe(name: str, otherwise: Recipe) -> Recipe:
    kept = Path(f"{built_folder(name, 'states')}.recipe.json")
    try:
        return _recipe(name, otherwise, kept.read_text())
    except (FileNotFoundError, json.JSONDecodeError):
        from selfrag.models.onnx.convert import Source

        files = map(Source(name).json, ["config_sentence_transformers.json", "1_Pooling/config.json"])
        kept.write_text(stated := json.dumps(list(files)))  # so that it needs no network again
        return _recipe(name, otherwise, stated)


def _recipe(name: str, otherwise: Recipe, stated: str) -> Recipe:
    model, pooling = json.loads(stated)
    prompts = model.get("prompts") or {}
    usual = prompts.get(model.get("default_prompt_name"))
    named = pooling.get("pooling_mode") or []  # newer files name the modes; older ones have a flag for each
    modes = [each for each in _POOLINGS if pooling.get(f"pooling_mode_{each}")]
    for mode in [named] if isinstance(named, str) else named:
        if not (known := next((each for each in _POOLINGS if each.startswith(mode)), None)):
            raise InputError(f"The embedder {name} pools by {mode!r}, which selfrag cannot do; name another.")
        modes.append(known)
    return Recipe(
        prompts.get("query") or usual or otherwise.query_prompt,
        prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or usual or otherwise.passage_prompt,
        tuple(dict.fromkeys(modes)) or otherwise.pooling,
        pooling.get("include_prompt", True),
    )
