"""One model on ONNX Runtime: tokens in, an array out."""

import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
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
    if len(items) < 2:
        return [work(item) for item in items]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


class Network:
    def __init__(self, name: str, head: "Head") -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        folder = built_folder(name, head)
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.window: int = self.config["window"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text
        self._tables = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
        options = onnxruntime.SessionOptions()
        # Narrow models run faster side by side than split across threads.
        options.intra_op_num_threads = min(CORES, 8) if self.config.get("hidden_size", 0) > 512 else 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx",
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # three times slower than the two operators that it fuses
        )

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def encode(self, first: str, second: str | None = None) -> "Encoding":
        """Cut to the window. Of a pair, the first keeps at least half of it."""
        if len(whole := self._tokenizer.encode(first, second)) <= self.window:
            return whole
        room = self.window - self._tokenizer.num_special_tokens_to_add(second is not None)
        head, *rest = (
            self._tokenizer.encode(text, add_special_tokens=False) for text in (first, second) if text is not None
        )
        head.truncate(max(room // 2, room - sum(map(len, rest))))
        for tail in rest:
            tail.truncate(room - len(head))
        return self._tokenizer.post_process(head, rest[0] if rest else None)

    def run(self, encoding: "Encoding") -> Floats:
        output: Floats = self._session.run(None, self._inputs(encoding))[0][0]
        return output

    def _inputs(self, encoding: "Encoding") -> dict[str, NDArray[Any]]:
        ids, types = np.array(encoding.ids), np.array(encoding.type_ids)
        if not self._tables:  # a graph that came ready-made
            known = {"input_ids": ids, "token_type_ids": types, "attention_mask": np.ones_like(ids)}
            return {each.name: known[each.name][None] for each in self._session.get_inputs()}
        embedded = self._tables["word"][ids].astype(np.float32)
        if self.config["model_type"] == "deberta-v2":
            return {"embedded": embedded[None], **self._distances(len(ids))}
        embedded += self._tables["position"][: len(ids)]
        embedded += self._tables["token_type"].astype(np.float32).take(types, axis=0, mode="clip")
        return {"embedded": embedded[None]}

    def _distances(self, length: int) -> dict[str, NDArray[np.int64]]:
        """DeBERTa's bucket for each pair of tokens: exact when near, logarithmic when far."""
        span, farthest = self.config["position_buckets"], self.config["max_position_embeddings"] - 1
        near, gap = span // 2, np.arange(1 - length, length)
        far = np.ceil(np.log(np.maximum(abs(gap), near) / near) / np.log(farthest / near) * (near - 1)) + near
        bucket = np.clip(np.where(abs(gap) <= near, gap, np.sign(gap) * far).astype(np.int64) + span, 0, 2 * span - 1)
        pairs = (bucket - bucket[0])[np.subtract.outer(np.arange(length), np.arange(length)) + length - 1]
        return {
            "buckets": np.arange(bucket[0], bucket[-1] + 1),
            "distances": np.tile(pairs, (1, self.config["num_attention_heads"], 1, 1)),
        }
