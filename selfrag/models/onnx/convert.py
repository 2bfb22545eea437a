"""Turn a model from the Hugging Face hub, or from a folder, into the files that we run."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.external_data_helper import ExternalDataInfo, uses_external_data
from safetensors import safe_open
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from selfrag.errors import InputError
from selfrag.models.onnx.encoder import Head, build_encoder
from selfrag.models.onnx.source import Source

_ENCODERS = {"bert", "roberta", "xlm-roberta", "deberta-v2"}
_READY_GRAPHS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_FAMILY_PREFIXES = ("bert.", "roberta.", "deberta.")  # which a model with a head puts before its encoder's weights
_MAX_WINDOW = 512  # tokens


def convert(name: str, head: Head, folder: Path) -> None:
    """Write the model's tokenizer, graph and configuration. The graph is our own if we can build it, or else theirs."""
    source = Source(name)
    config = _config(source, head)
    _tokenizer(source).save(str(folder / "tokenizer.json"), pretty=False)
    weights = source.find("model.safetensors") if _is_buildable(config) else None
    if weights:
        _build(weights, config, head, folder)
    else:
        _copy_ready_graph(source, config, folder)
    (folder / "config.json").write_text(json.dumps(config))


def _config(source: Source, head: Head) -> dict[str, Any]:
    """The model's own configuration, with how many tokens it reads and, for an embedder, how it pools them."""
    config: dict[str, Any] = json.loads(source.need("config.json").read_bytes())
    config["window"] = min(config.get("max_position_embeddings", _MAX_WINDOW), _MAX_WINDOW)
    if head == "states":
        config["window"] = source.json("sentence_bert_config.json").get("max_seq_length", config["window"])
        config["first_token_pooling"] = source.json("1_Pooling/config.json").get("pooling_mode_cls_token", False)
    return config


def _copy_ready_graph(source: Source, config: dict[str, Any], folder: Path) -> None:
    """A graph may keep its weights in files beside it, such as onnx/model.onnx_data."""
    file = _ready_graph(source, config)
    shutil.copyfile(source.need(file), folder / "model.onnx")
    graph = onnx.load(folder / "model.onnx", load_external_data=False).graph
    locations = {ExternalDataInfo(tensor).location for tensor in _tensors(graph) if uses_external_data(tensor)}
    for location in locations:
        if Path(location).name != location:  # a path could lead out of the model's folder, and out of ours
            raise InputError(f"{source.name} keeps weights in {location}; export it with them beside the graph.")
        shutil.copyfile(source.need(PurePosixPath(file).with_name(location).as_posix()), folder / location)


def _tensors(graph: onnx.GraphProto) -> Iterator[onnx.TensorProto]:
    """Its weights and constants, with those of the graphs inside it, such as the branches of an If."""
    yield from graph.initializer
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("t"):
                yield attribute.t
            if attribute.HasField("g"):
                yield from _tensors(attribute.g)


def _ready_graph(source: Source, config: dict[str, Any]) -> str:
    for file in _READY_GRAPHS:
        if source.find(file):
            return file
    raise InputError(
        f"Cannot run {source.name} ({config.get('model_type')}); "
        "name a BERT, RoBERTa or DeBERTa-v3 model with model.safetensors, or one with onnx/model.onnx."
    )


def _is_buildable(config: dict[str, Any]) -> bool:
    """Whether `build_encoder` has every part of this model."""
    if config.get("model_type") not in _ENCODERS:
        return False
    if config["model_type"] == "deberta-v2":  # DeBERTa-v3 has this type too
        is_v3 = config.get("share_att_key") and not config.get("conv_kernel_size")
        if not is_v3:
            return False
    return config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"


def _build(path: Path, config: dict[str, Any], head: Head, folder: Path) -> None:
    """Write the graph, and beside it the embedding tables, which are memory-mapped so that only used rows are read."""
    with safe_open(path, framework="numpy") as tensors:
        stored = tensors.keys()
        stored_names = {_without_family(name): name for name in stored}

        def weights(name: str) -> NDArray[np.float32]:
            return np.asarray(tensors.get_tensor(stored_names[name]), dtype=np.float32)

        (folder / "model.onnx").write_bytes(build_encoder(config, weights, head).SerializeToString())
        for kind in ("word", "position", "token_type"):
            name = f"embeddings.{kind}_embeddings.weight"
            if name not in stored_names:
                continue
            table = weights(name)
            if kind == "position" and "roberta" in config["model_type"]:
                table = table[config["pad_token_id"] + 1 :]  # RoBERTa numbers positions from after the padding token
            np.save(folder / f"{kind}.npy", table.astype(np.float16))


def _without_family(name: str) -> str:
    """A weight's name as all families have it: "pooler.dense.bias" for "bert.pooler.dense.bias"."""
    return name.partition(".")[2] if name.startswith(_FAMILY_PREFIXES) else name


def _tokenizer(source: Source) -> Tokenizer:
    """The model's tokenizer, set neither to pad nor to cut a text."""
    path = source.find("tokenizer.json")
    if path:
        tokenizer = Tokenizer.from_file(str(path))
    else:  # RoBERTa's older layout
        tokenizer = Tokenizer(models.BPE.from_file(str(source.need("vocab.json")), str(source.need("merges.txt"))))
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        start = "<s>", tokenizer.token_to_id("<s>") or 0
        end = "</s>", tokenizer.token_to_id("</s>") or 0
        tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=False)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
