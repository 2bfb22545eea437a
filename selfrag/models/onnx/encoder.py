"""Write a BERT, RoBERTa or DeBERTa-v3 encoder as an int8 ONNX graph of fused operators.

The graph takes one unpadded sequence, already looked up in the embedding tables. So it needs no mask, and a score
never depends on what else is being scored.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Head = Literal["states", "spans", "classes"]
Weights = Callable[[str], NDArray[np.float32]]

_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}
# Seven bits, because the sums of full int8 products saturate on processors without VNNI.
_WEIGHT_RANGE = 63


def build_encoder(config: Mapping[str, Any], weights: Weights, head: Head) -> ModelProto:
    return _Encoder(config, weights).build(head)


class _Encoder:
    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        self.config, self.weights = config, weights
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.is_deberta = config["model_type"] == "deberta-v2"
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def build(self, head: Head) -> ModelProto:
        x = self.norm("embedded", "embeddings")
        layers = self.config["num_hidden_layers"]
        for number in range(layers):
            # A classifier reads only the first token, so the last layer need not work on the others.
            x = self.layer(x, f"encoder.layer.{number}", first_token_only=head == "classes" and number == layers - 1)
        if head == "spans":
            x = self.exact_dense(x, "qa_outputs")
        elif head == "classes":
            is_roberta = "roberta" in self.config["model_type"]
            pooler, classifier = (
                ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
            )
            x = self.exact_dense(
                self.op("Gelu" if self.is_deberta else "Tanh", self.exact_dense(x, pooler)), classifier
            )

        inputs = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, [1, "tokens", self.width])]
        if self.is_deberta:
            inputs.append(helper.make_tensor_value_info("buckets", TensorProto.INT64, ["buckets"]))
            inputs.append(
                helper.make_tensor_value_info("distances", TensorProto.INT64, [1, self.heads, "tokens", "tokens"])
            )
        output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "encoder", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def layer(self, x: str, name: str, first_token_only: bool) -> str:
        suffix = "_proj" if self.is_deberta else ""
        projections = [f"{name}.attention.self.{part}{suffix}" for part in ("query", "key", "value")]
        joined = self.dense(x, *projections)
        query, key, value = (self.slice(joined, 2, part * self.width, (part + 1) * self.width) for part in range(3))
        bias = self.relative_bias(query, key, projections) if self.is_deberta else ""
        if first_token_only:
            x, query = self.slice(x, 1, 0, 1), self.slice(query, 1, 0, 1)
            bias = bias and self.slice(bias, 2, 0, 1)
        attended = self.op(
            "MultiHeadAttention", query, key, value, "", "", bias, num_heads=self.heads, scale=self.scale
        )
        x = self.norm(
            self.op("Add", self.dense(attended, f"{name}.attention.output.dense"), x), f"{name}.attention.output"
        )
        inner = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense"))
        # A few tokens have huge values here. Scaling each token keeps them from taking the whole int8 range.
        peak = self.op("Max", self.op("ReduceMax", inner, axes=[2]), self.constant(np.ones(1, np.float32)))
        outer = self.op(
            "Mul", self.product(self.op("Div", inner, peak), self.weights(f"{name}.output.dense.weight")), peak
        )
        outer = self.op("Add", outer, self.constant(self.weights(f"{name}.output.dense.bias")))
        return self.norm(self.op("Add", outer, x), f"{name}.output")

    @property
    def scale(self) -> float:
        return float((self.width / self.heads * (3 if self.is_deberta else 1)) ** -0.5)

    def relative_bias(self, query: str, key: str, projections: list[str]) -> str:
        """DeBERTa's two extra attention terms: each token's content against its distance from the other."""
        table = self.weights("encoder.rel_embeddings.weight")
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(
            table.var(1, keepdims=True) + self.config["layer_norm_eps"]
        )
        table = table * self.weights("encoder.LayerNorm.weight") + self.weights("encoder.LayerNorm.bias")

        def against(content: str, projection: str) -> str:
            projected = (
                table @ self.weights(f"{projection}.weight").T + self.weights(f"{projection}.bias")
            ) * self.scale
            by_head = projected.reshape(len(table), self.heads, -1).astype(np.float32)
            used = self.op("Transpose", self.op("Gather", self.constant(by_head), "buckets"), perm=[1, 2, 0])
            content = self.op(
                "Reshape", content, self.constant(np.array([1, -1, self.heads, self.width // self.heads]))
            )
            return self.op("MatMul", self.op("Transpose", content, perm=[0, 2, 1, 3]), used)

        to_position = self.op("GatherElements", against(query, projections[1]), "distances", axis=3)
        by_key = self.op("Transpose", against(key, projections[0]), perm=[0, 1, 3, 2])
        return self.op("Add", to_position, self.op("GatherElements", by_key, "distances", axis=2))

    def dense(self, x: str, *names: str) -> str:
        matrix, bias = (
            np.concatenate([self.weights(f"{name}.{part}") for name in names]) for part in ("weight", "bias")
        )
        return self.product(x, matrix, self.constant(bias))

    def product(self, x: str, matrix: NDArray[np.float32], bias: str = "") -> str:
        scale = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / _WEIGHT_RANGE
        quantised = np.rint(matrix.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, self.constant(quantised), self.constant(scale), "", bias)

    def exact_dense(self, x: str, name: str) -> str:
        product = self.op("MatMul", x, self.constant(self.weights(f"{name}.weight").T))
        return self.op("Add", product, self.constant(self.weights(f"{name}.bias")))

    def norm(self, x: str, name: str) -> str:
        weight, bias = (self.constant(self.weights(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, weight, bias, epsilon=self.config["layer_norm_eps"])

    def slice(self, x: str, axis: int, start: int, end: int) -> str:
        return self.op("Slice", x, *(self.constant(np.array([value])) for value in (start, end, axis)))

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        domain = _CONTRIB if kind in _CONTRIB_OPERATORS else ""
        self.nodes.append(helper.make_node(kind, inputs, [name], domain=domain, **attributes))
        return name
