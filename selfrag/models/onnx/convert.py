"""Turn a model from the Hugging Face hub, or from a folder, into the files that we run."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from selfrag.errors import InputError, OutageError, one_line
from selfrag.models.onnx.encoder import Head, build_encoder

_ENCODERS = {"bert", "roberta", "xlm-roberta", "deberta-v2"}
_READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class Source:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name) if Path(name).is_dir() else None
        self._listing: list[str] | None = None

    def find(self, file: str) -> Path | None:
        if self._folder:
            return self._folder / file if (self._folder / file).is_file() else None
        import huggingface_hub as hub

        try:
            if isinstance(cached := hub.try_to_load_from_cache(self.name, file), str):
                return Path(cached)
            if self._listing is None:
                self._listing = [] if hub.constants.HF_HUB_OFFLINE else hub.list_repo_files(self.name)
            return Path(hub.hf_hub_download(self.name, file)) if file in self._listing else None
        except Exception as error:
            raise OutageError(
                f"Cannot fetch the model {self.name} ({one_line(error, 120)}); "
                "check its name and your connection to huggingface.co, or name a folder that holds it."
            ) from None

    def need(self, file: str) -> Path:
        if path := self.find(file):
            return path
        raise InputError(f"The model {self.name} has no {file}; name a full Hugging Face model, and be online once.")

    def json(self, file: str) -> dict[str, Any]:
        return json.loads(path.read_bytes()) if (path := self.find(file)) else {}


def convert(name: str, head: Head, folder: Path) -> None:
    source = Source(name)
    config = json.loads(source.need("config.json").read_bytes())
    config["window"] = min(config.get("max_position_embeddings", 512), 512)
    if head == "states":
        config["window"] = source.json("sentence_bert_config.json").get("max_seq_length", config["window"])
        config["first_token_pooling"] = source.json("1_Pooling/config.json").get("pooling_mode_cls_token", False)
    _tokenizer(source).save(str(folder / "tokenizer.json"), pretty=False)
    if _is_buildable(config) and (weights := source.find("model.safetensors")):
        _build(weights, config, head, folder)
    elif ready := next(filter(None, map(source.find, _READY_GRAPHS)), None):
        shutil.copyfile(ready, folder / "model.onnx")
    else:
        raise InputError(
            f"Cannot run {name} ({config.get('model_type')}); "
            "name a BERT, RoBERTa or DeBERTa-v3 model with model.safetensors, or one with onnx/model.onnx."
        )
    (folder / "config.json").write_text(json.dumps(config))


def _is_buildable(config: dict[str, Any]) -> bool:
    if config.get("model_type") == "deberta-v2" and (not config.get("share_att_key") or config.get("conv_kernel_size")):
        return False
    is_plain = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    return is_plain and config.get("model_type") in _ENCODERS


def _build(path: Path, config: dict[str, Any], head: Head, folder: Path) -> None:
    with safe_open(path, framework="numpy") as tensors:
        stored = tensors.keys()
        names = {
            key.split(".", 1)[1] if key.startswith(("bert.", "roberta.", "deberta.")) else key: key for key in stored
        }

        def weights(name: str) -> NDArray[np.float32]:
            return np.asarray(tensors.get_tensor(names[name]), dtype=np.float32)

        (folder / "model.onnx").write_bytes(build_encoder(config, weights, head).SerializeToString())
        # Outside the graph the tables can be memory-mapped, so that only the rows in use are ever read.
        for table in ("word", "position", "token_type"):
            if (name := f"embeddings.{table}_embeddings.weight") in names:
                # RoBERTa numbers its positions from after the padding token.
                skipped = config["pad_token_id"] + 1 if table == "position" and "roberta" in config["model_type"] else 0
                np.save(folder / f"{table}.npy", weights(name)[skipped:].astype(np.float16))


def _tokenizer(source: Source) -> Tokenizer:
    if path := source.find("tokenizer.json"):
        tokenizer = Tokenizer.from_file(str(path))
    else:  # RoBERTa's older layout
        tokenizer = Tokenizer(models.BPE.from_file(str(source.need("vocab.json")), str(source.need("merges.txt"))))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        end, start = ((mark, tokenizer.token_to_id(mark) or 0) for mark in ("</s>", "<s>"))
        tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=False)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
