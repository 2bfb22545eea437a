"""One model on ONNX Runtime: tokens in, an array out."""

import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from selfrag.models.onnx.cache import built_folder
from selfrag.settings import CORES

if TYPE_CHECKING:
    from tokenizers import Encoding

    from selfrag.models.onnx.encoder import Head

Floats = NDArray[np.float32]
Item = TypeVar("Item")
Done = TypeVar("Done")

_NARROW_WIDTH = 512  # models up to this hidden size run faster side by side than split across threads
_MAX_THREADS = 8
_LOG_ERRORS_ONLY = 3

_networks: dict[tuple[str, str], "Network"] = {}
_locks: dict[tuple[str, str], threading.Lock] = {}


def load(name: str, head: "Head") -> "Network":
    """The process's one copy of this model."""
    key = name, head
    with _locks.setdefault(key, threading.Lock()):
        if key not in _networks:
            _networks[key] = Network(name, head)
    return _networks[key]


def on_all_cores(work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    """The result of `work` for each item, in order, done in as many threads as there are cores."""
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


class Network:
    def __init__(self, name: str, head: "Head") -> None:
        from tokenizers import Tokenizer

        folder = built_folder(name, head)
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.window: int = self.config["window"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text
        self._tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        self._session = _open_session(folder / "model.onnx", width=self.config.get("hidden_size", 0))

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def encode(self, first: str, second: str | None = None) -> "Encoding":
        """The tokens of a text or a pair, cut to the window. The first of a pair may keep at least half of it."""
        whole = self._tokenizer.encode(first, second)
        if len(whole) <= self.window:
            return whole
        room = self.window - self._tokenizer.num_special_tokens_to_add(second is not None)
        first_tokens = self._tokenizer.encode(first, add_special_tokens=False)
        if second is None:
            first_tokens.truncate(room)
            return self._tokenizer.post_process(first_tokens)
        second_tokens = self._tokenizer.encode(second, add_special_tokens=False)
        first_tokens.truncate(max(room // 2, room - len(second_tokens)))
        second_tokens.truncate(room - len(first_tokens))
        return self._tokenizer.post_process(first_tokens, second_tokens)

    def run(self, encoding: "Encoding") -> Floats:
        """What the model's head gives for one sequence."""
        batch, *_ = self._session.run(None, self._inputs(encoding))
        output: Floats = batch[0]
        return output

    def _inputs(self, encoding: "Encoding") -> dict[str, NDArray[Any]]:
        """A batch of one. A graph that came ready-made takes the tokens' ids, and one of ours their embeddings."""
        ids, types = np.array(encoding.ids), np.array(encoding.type_ids)
        if not self._tables:
            known = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
            return {each.name: known[each.name][np.newaxis] for each in self._session.get_inputs()}
        embedded = self._tables["word"][ids].astype(np.float32)
        if self.config["model_type"] == "deberta-v2":
            return {"embedded": embedded[np.newaxis], **self._distances(len(ids))}
        embedded += self._tables["position"][: len(ids)]
        embedded += self._tables["token_type"].astype(np.float32).take(types, axis=0, mode="clip")
        return {"embedded": embedded[np.newaxis]}

    def _distances(self, length: int) -> dict[str, NDArray[np.int64]]:
        """DeBERTa's inputs: the buckets that this many tokens use, and which of those each pair of tokens is in."""
        buckets = self._buckets(np.arange(1 - length, length))  # for every gap, from the most negative up
        positions = np.arange(length)
        gap_indexes = np.subtract.outer(positions, positions) + length - 1
        pairs = (buckets - buckets[0])[gap_indexes]
        return {
            "buckets": np.arange(buckets[0], buckets[-1] + 1),
            "distances": np.tile(pairs, (1, self.config["num_attention_heads"], 1, 1)),
        }

    def _buckets(self, gaps: NDArray[np.int64]) -> NDArray[np.int64]:
        """The row of DeBERTa's table for each gap between two tokens: its own when near, and a shared one when far."""
        each_way = self.config["position_buckets"]
        near, farthest = each_way // 2, self.config["max_position_embeddings"] - 1
        # From 0 at `near` to 1 at `farthest`, on a logarithmic scale
        farness = np.log(np.maximum(abs(gaps), near) / near) / np.log(farthest / near)
        far = np.ceil(farness * (near - 1)) + near
        signed = np.where(abs(gaps) <= near, gaps, np.sign(gaps) * far).astype(np.int64)
        rows: NDArray[np.int64] = np.clip(signed + each_way, 0, 2 * each_way - 1)
        return rows


def _open_session(graph: Path, width: int) -> Any:
    """Load a graph to run on the CPU, in one thread unless the model is wide."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(CORES, _MAX_THREADS) if width > _NARROW_WIDTH else 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = _LOG_ERRORS_ONLY
    return onnxruntime.InferenceSession(
        graph,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # three times slower than the two operators that it fuses
    )
