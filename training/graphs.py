"""Writes the graphs that need no training, so that running popout needs no `onnx` package.

They are DINOv2 without its weights, in int8 and in float32.

Run: python -m training.graphs
"""

import argparse
from pathlib import Path

import onnx
from onnx import NodeProto, TensorProto, helper
from safetensors.numpy import load_file

from popout.networks import hub
from popout.networks.dinov2_tensors import LAYERS, PATCH, WIDTH, graph_tensors
from popout.networks.runtime import Tensors

WEIGHTS_FOLDER = Path(__file__).parents[1] / "src" / "popout" / "networks" / "weights"
OPSET = 17
HEADS = 6
TAPPED_LAYERS = (3, 6, 9, 12)
TOKEN_WIDTH = len(TAPPED_LAYERS) * WIDTH
BACKBONE_TAPS = ("stride4", "stride8", "stride16", "stride32")


class _Graph:
    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors
        self.nodes: list[NodeProto] = []

    def apply(self, operator: str, *inputs: str, **attributes: float) -> str:
        domain, _, name = operator.rpartition(".")
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(name, inputs, [output], domain=domain, **attributes))
        return output

    def standardise(self, x: str) -> str:
        return self.apply("LayerNormalization", x, "unit_gain", epsilon=1e-6)

    def linear(self, x: str, name: str) -> str:
        if f"{name}.weight" in self.tensors:
            return self.apply("Add", self.apply("MatMul", x, f"{name}.weight"), f"{name}.bias")
        quantised = (f"{name}.levels", f"{name}.step", "", f"{name}.bias")
        return self.apply("com.microsoft.DynamicQuantizeMatMul", x, *quantised)

    def transformer_layer(self, x: str, layer: int) -> str:
        standard = self.standardise(x)
        parts = (self.linear(standard, f"{layer}.{part}") for part in ("query", "key", "value"))
        gathered = self.apply("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
        x = self.apply("Add", x, self.linear(gathered, f"{layer}.attended"))
        hidden = self.apply(
            "com.microsoft.Gelu", self.linear(self.standardise(x), f"{layer}.widen")
        )
        return self.apply("Add", x, self.linear(hidden, f"{layer}.narrow"))

    def placeholders(self) -> list[TensorProto]:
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


def dinov2(tensors: Tensors) -> onnx.ModelProto:
    """The graph that takes these tensors.

    Inputs: `patches` (1, N, 588), rows of RGB values in 0..255, and `positions` (N, 384).
    Output: (1, 1 + N, 1536), the standardised tokens of the tapped layers, class token first.
    """
    graph = _Graph(tensors)
    x = graph.apply("Add", graph.linear("patches", "embedding"), "positions")
    x = graph.apply("Concat", "class_token", x, axis=1)
    taps = []
    for layer in range(LAYERS):
        x = graph.transformer_layer(x, layer)
        if layer + 1 in TAPPED_LAYERS:
            taps.append(graph.standardise(x))
    output = graph.apply("Concat", *taps, axis=2)

    inputs = [
        helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, "N", 3 * PATCH**2]),
        helper.make_tensor_value_info("positions", TensorProto.FLOAT, ["N", WIDTH]),
    ]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, outputs, graph.placeholders()),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=WEIGHTS_FOLDER, help="a folder")
    folder = parser.parse_args().output
    published = load_file(hub.dinov2_weights())
    graphs = {
        "dinov2-int8": dinov2(graph_tensors(published.get, int8=True)),
        "dinov2-float32": dinov2(graph_tensors(published.get, int8=False)),
    }
    for name, graph in graphs.items():
        (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    main()
