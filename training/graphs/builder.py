"""Writing an ONNX graph one operator at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from popout.networks.runtime import Tensors
from training.graphs import OPSET

Input = str | Sequence[int]
"""A value's name, or whole numbers such as a shape."""


class Graph:
    """`tensors` are the constants that will be bound to it."""

    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors
        self._nodes: list[NodeProto] = []
        self._numbers: dict[str, TensorProto] = {}

    def apply(self, operator: str, *inputs: Input, **attributes: object) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Input, **attributes: object) -> list[str]:
        """The outputs of an operator that has `count` of them."""
        domain, _, name = operator.rpartition(".")
        outputs = [f"v{len(self._nodes)}{'+' * index}" for index in range(count)]
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(name, names, outputs, domain=domain, **attributes))
        return outputs

    def _constant(self, numbers: Sequence[int]) -> str:
        name = str(list(numbers))
        self._numbers[name] = numpy_helper.from_array(np.array(numbers, np.int64), name)
        return name

    def standardise(self, x: str, unit_gain: str = "unit_gain") -> str:
        return self.apply("LayerNormalization", x, unit_gain, epsilon=1e-6)

    def linear(self, x: str, name: str) -> str:
        if f"{name}.weight" in self.tensors:
            return self.apply("Add", self.apply("MatMul", x, f"{name}.weight"), f"{name}.bias")
        quantised = (f"{name}.levels", f"{name}.step", "", f"{name}.bias")
        return self.apply("com.microsoft.DynamicQuantizeMatMul", x, *quantised)

    def gelu(self, x: str) -> str:
        return self.apply("com.microsoft.Gelu", x)

    def attention(self, *inputs: str, heads: int) -> str:
        """Of queries, keys and values, and perhaps one bias for all three."""
        return self.apply("com.microsoft.MultiHeadAttention", *inputs, num_heads=heads)

    def model(
        self,
        name: str,
        inputs: Mapping[str, tuple[int, Sequence[int | str]]],
        outputs: Sequence[str],
    ) -> onnx.ModelProto:
        """`inputs` have a type and a shape each."""
        graph = helper.make_graph(
            self._nodes,
            name,
            [helper.make_tensor_value_info(each, *form) for each, form in inputs.items()],
            [helper.make_tensor_value_info(each, TensorProto.FLOAT, None) for each in outputs],
            [*self._placeholders(), *self._numbers.values()],
        )
        operators = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=8)

    def _placeholders(self) -> list[TensorProto]:
        """The name, type and shape of each tensor. `Network` binds the values."""
        return [
            TensorProto(
                name=name,
                data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
                dims=array.shape,
                data_location=TensorProto.EXTERNAL,
                external_data=[onnx.StringStringEntryProto(key="location", value="bound")],
            )
            for name, array in self.tensors.items()
        ]
