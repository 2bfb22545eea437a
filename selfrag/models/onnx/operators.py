"""Collects the operators of an ONNX graph. Each method adds some, and returns the name of their result."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

ABSENT = ""  # in place of an operator's optional input

_CONTRIB = "com.microsoft"
_CONTRIB_OPERATORS = {"DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention"}
_OPSET, _IR_VERSION = 17, 8
# Seven bits, because the sums of full int8 products saturate on processors without VNNI.
_WEIGHT_RANGE = 63
_LEAST_PEAK = 1e-8  # so that a row of zeros has a scale


class Operators:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        """Add one operator, such as `op("Add", x, y)`."""
        name = f"{kind}{len(self._nodes)}"
        domain = _CONTRIB if kind in _CONTRIB_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, inputs, [name], domain=domain, **attributes))
        return name

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def slice(self, x: str, *, axis: int, start: int, end: int) -> str:
        bounds = [self.constant(np.array([value])) for value in (start, end, axis)]
        return self.op("Slice", x, *bounds)

    def int8_product(self, x: str, matrix: NDArray[np.float32], bias: str = ABSENT) -> str:
        """`x @ matrix.T + bias`. The matrix is stored as int8, with a scale for each of its rows."""
        scale = np.maximum(np.abs(matrix).max(axis=1), _LEAST_PEAK) / _WEIGHT_RANGE
        quantised = np.rint(matrix.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, self.constant(quantised), self.constant(scale), ABSENT, bias)

    def as_model(self, inputs: list[ValueInfoProto], output: str) -> ModelProto:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
