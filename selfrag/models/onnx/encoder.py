"""Write a BERT, RoBERTa or DeBERTa-v3 encoder as an int8 ONNX graph of fused operators.

The graph takes one unpadded sequence, already looked up in the embedding tables. So it needs no mask, and a score
never depends on what else is being scored.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, TensorProto, ValueInfoProto, helper

from selfrag.models.onnx.operators import ABSENT, Operators

# What the graph gives: a vector for each token, each token's score as an answer's start and end, or one for each class.
Head = Literal["states", "spans", "classes"]
Weights = Callable[[str], NDArray[np.float32]]  # by their name in transformers


def build_encoder(config: Mapping[str, Any], weights: Weights, head: Head) -> ModelProto:
    return _Encoder(config, weights).build(head)


class _Encoder(Operators):
    """In its methods `x` names a tensor of shape [1, tokens, width], and `name` is the prefix of a part's weights."""

    def __init__(self, config: Mapping[str, Any], weights: Weights) -> None:
        super().__init__()
        self.config, self.weights = config, weights
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.is_deberta = config["model_type"] == "deberta-v2"
        attention_terms = 3 if self.is_deberta else 1
        self.attention_scale = float((self.width / self.heads * attention_terms) ** -0.5)

    def build(self, head: Head) -> ModelProto:
        """The whole graph: the embeddings' norm, then each layer, then the head."""
        x = self.norm("embedded", "embeddings")
        layers = self.config["num_hidden_layers"]
        for number in range(layers):
            # A classifier reads only the first token, so the last layer need not work on the others.
            first_token_only = head == "classes" and number == layers - 1
            x = self.attention(x, f"encoder.layer.{number}.attention", first_token_only)
            x = self.feed_forward(x, f"encoder.layer.{number}")
        if head == "spans":
            x = self.exact_dense(x, "qa_outputs")
        elif head == "classes":
            x = self.classify(x)
        return self.as_model(self.inputs(), output=x)

    def inputs(self) -> list[ValueInfoProto]:
        """The embedded tokens and, for DeBERTa, how far each is from each other. `Network` makes them."""
        describe = helper.make_tensor_value_info
        inputs = [describe("embedded", TensorProto.FLOAT, [1, "tokens", self.width])]
        if self.is_deberta:
            inputs.append(describe("buckets", TensorProto.INT64, ["buckets"]))
            inputs.append(describe("distances", TensorProto.INT64, [1, self.heads, "tokens", "tokens"]))
        return inputs

    def attention(self, x: str, name: str, first_token_only: bool) -> str:
        """The first half of a layer: self-attention, added to its input and normalised."""
        suffix = "_proj" if self.is_deberta else ""
        query_name, key_name, value_name = (f"{name}.self.{part}{suffix}" for part in ("query", "key", "value"))
        all_three = self.dense(x, query_name, key_name, value_name)
        query = self.slice(all_three, axis=2, start=0, end=self.width)
        key = self.slice(all_three, axis=2, start=self.width, end=2 * self.width)
        value = self.slice(all_three, axis=2, start=2 * self.width, end=3 * self.width)
        bias = self.relative_bias(query, key, query_name, key_name) if self.is_deberta else ABSENT
        if first_token_only:
            x = self.slice(x, axis=1, start=0, end=1)
            query = self.slice(query, axis=1, start=0, end=1)
            if self.is_deberta:
                bias = self.slice(bias, axis=2, start=0, end=1)
        inputs = [query, key, value, ABSENT, ABSENT, bias]  # with no bias for the projections, and no mask
        attended = self.op("MultiHeadAttention", *inputs, num_heads=self.heads, scale=self.attention_scale)
        output = self.dense(attended, f"{name}.output.dense")
        return self.norm(self.op("Add", output, x), f"{name}.output")

    def feed_forward(self, x: str, name: str) -> str:
        """The second half of a layer: two dense layers, added to their input and normalised."""
        inner = self.op("Gelu", self.dense(x, f"{name}.intermediate.dense"))
        # A few tokens have huge values here. Dividing each token by its peak, and multiplying again after the product,
        # keeps them from taking the whole int8 range.
        peak = self.op("Max", self.op("ReduceMax", inner, axes=[2]), self.constant(np.ones(1, np.float32)))
        scaled = self.int8_product(self.op("Div", inner, peak), self.weights(f"{name}.output.dense.weight"))
        output = self.op("Add", self.op("Mul", scaled, peak), self.constant(self.weights(f"{name}.output.dense.bias")))
        return self.norm(self.op("Add", output, x), f"{name}.output")

    def classify(self, first_token: str) -> str:
        """A score for each class. The families differ in their names for the two layers, and in the activation."""
        if "roberta" in self.config["model_type"]:
            pooler, classifier = "classifier.dense", "classifier.out_proj"
        else:
            pooler, classifier = "pooler.dense", "classifier"
        activation = "Gelu" if self.is_deberta else "Tanh"
        pooled = self.op(activation, self.exact_dense(first_token, pooler))
        return self.exact_dense(pooled, classifier)

    def relative_bias(self, query: str, key: str, query_name: str, key_name: str) -> str:
        """DeBERTa's two extra attention terms: each token's content against its distance from the other."""
        vectors = self.distance_vectors()
        query_by_distance = self.against_distances(query, vectors, key_name)
        query_term = self.op("GatherElements", query_by_distance, "distances", axis=3)
        key_by_distance = self.against_distances(key, vectors, query_name)
        distance_by_key = self.op("Transpose", key_by_distance, perm=[0, 1, 3, 2])
        key_term = self.op("GatherElements", distance_by_key, "distances", axis=2)
        return self.op("Add", query_term, key_term)

    def distance_vectors(self) -> NDArray[np.float32]:
        """DeBERTa's vector for each bucket of distances. They are fixed, so their layer norm is worked out here."""
        table = self.weights("encoder.rel_embeddings.weight")
        deviation = np.sqrt(table.var(1, keepdims=True) + self.config["layer_norm_eps"])
        normalised: NDArray[np.float32] = (table - table.mean(1, keepdims=True)) / deviation
        return normalised * self.weights("encoder.LayerNorm.weight") + self.weights("encoder.LayerNorm.bias")

    def against_distances(self, content: str, vectors: NDArray[np.float32], name: str) -> str:
        """Each token's score against each distance in use, as projected by `name`: [1, heads, tokens, buckets]."""
        projected = (vectors @ self.weights(f"{name}.weight").T + self.weights(f"{name}.bias")) * self.attention_scale
        by_head = projected.reshape(len(vectors), self.heads, -1).astype(np.float32)
        in_use = self.op("Transpose", self.op("Gather", self.constant(by_head), "buckets"), perm=[1, 2, 0])
        shape = self.constant(np.array([1, -1, self.heads, self.width // self.heads]))
        content_by_head = self.op("Transpose", self.op("Reshape", content, shape), perm=[0, 2, 1, 3])
        return self.op("MatMul", content_by_head, in_use)

    def dense(self, x: str, *names: str) -> str:
        """A linear layer in int8. Several are done in one product, with their outputs side by side."""
        matrix = np.concatenate([self.weights(f"{name}.weight") for name in names])
        bias = np.concatenate([self.weights(f"{name}.bias") for name in names])
        return self.int8_product(x, matrix, self.constant(bias))

    def exact_dense(self, x: str, name: str) -> str:
        """A linear layer in full precision."""
        product = self.op("MatMul", x, self.constant(self.weights(f"{name}.weight").T))
        return self.op("Add", product, self.constant(self.weights(f"{name}.bias")))

    def norm(self, x: str, name: str) -> str:
        weight = self.constant(self.weights(f"{name}.LayerNorm.weight"))
        bias = self.constant(self.weights(f"{name}.LayerNorm.bias"))
        return self.op("LayerNormalization", x, weight, bias, epsilon=self.config["layer_norm_eps"])
