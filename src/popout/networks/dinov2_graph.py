"""DINOv2 ViT-S/14 (Oquab et al. 2023) as an ONNX graph, bound to the published weights."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from popout.arrays import Floats

PATCH = 14
WIDTH = 384
HEADS = 6
TAPPED_LAYERS = (3, 6, 9, 12)
IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)
# Without VNNI, x86 adds pairs of uint8 x int8 products in 16 bits. Seven-bit weights
# cannot overflow that sum: 2 * 255 * 64 < 2 ** 15.
LARGEST_INT8_WEIGHT = 64


class _Graph:
    def __init__(self, int8: bool) -> None:
        self.int8 = int8
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.unit_gain = self.constant(np.ones(WIDTH, np.float32))

    def constant(self, array: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def apply(self, operator: str, *inputs: str, **attributes: float) -> str:
        domain, _, name = operator.rpartition(".")
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(name, inputs, [output], domain=domain))
        self.nodes[-1].attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())
        return output

    def standardise(self, x: str) -> str:
        return self.apply("LayerNormalization", x, self.unit_gain, epsilon=1e-6)

    def float_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        product = self.apply("MatMul", x, self.constant(weight.T))
        return self.apply("Add", product, self.constant(bias))

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        if not self.int8:
            return self.float_linear(x, weight, bias)
        step = np.abs(weight).max(axis=1).clip(1e-12) / LARGEST_INT8_WEIGHT
        levels = np.rint(weight / step[:, None]).astype(np.int8).T
        return self.apply(
            "com.microsoft.DynamicQuantizeMatMul",
            x,
            self.constant(levels),
            self.constant(step),
            "",
            self.constant(bias),
        )


def _transformer_layer(
    graph: _Graph, x: str, layer: int, published: Callable[[str], Floats]
) -> str:
    """One layer, with the norms' gains and the layer scales folded into the linear maps."""

    def tensor(name: str) -> Floats:
        return published(f"encoder.layer.{layer}.{name}")

    def after_norm(x: str, norm: str, name: str) -> str:
        weight = tensor(f"{name}.weight")
        bias = tensor(f"{name}.bias") + weight @ tensor(f"{norm}.bias")
        return graph.linear(x, weight * tensor(f"{norm}.weight"), bias)

    def scaled(x: str, name: str, layer_scale: str) -> str:
        scale = tensor(f"{layer_scale}.lambda1")
        return graph.linear(
            x, tensor(f"{name}.weight") * scale[:, None], tensor(f"{name}.bias") * scale
        )

    standard = graph.standardise(x)
    query_key_value = (
        after_norm(standard, "norm1", f"attention.attention.{part}")
        for part in ("query", "key", "value")
    )
    gathered = graph.apply("com.microsoft.MultiHeadAttention", *query_key_value, num_heads=HEADS)
    x = graph.apply("Add", x, scaled(gathered, "attention.output.dense", "layer_scale1"))
    hidden = graph.apply("com.microsoft.Gelu", after_norm(graph.standardise(x), "norm2", "mlp.fc1"))
    return graph.apply("Add", x, scaled(hidden, "mlp.fc2", "layer_scale2"))


def build(tensor: Callable[[str], Floats], *, int8: bool) -> bytes:
    """The serialised graph, given a look-up of the published tensors by name.

    Inputs: `patches` (1, N, 588), rows of RGB values in 0..255, and `positions` (N, 384).
    Output: (1, 1 + N, 1536), the standardised tokens of the tapped layers, class token first.
    """
    graph = _Graph(int8)
    projection = "embeddings.patch_embeddings.projection"
    kernel = tensor(f"{projection}.weight").transpose(0, 2, 3, 1) / IMAGENET_DEVIATION
    bias = tensor(f"{projection}.bias") - (kernel * IMAGENET_MEAN).sum(axis=(1, 2, 3))
    x = graph.apply(
        "Add", graph.float_linear("patches", kernel.reshape(WIDTH, -1), bias), "positions"
    )
    class_token = tensor("embeddings.cls_token") + tensor("embeddings.position_embeddings")[:, :1]
    x = graph.apply("Concat", graph.constant(class_token), x, axis=1)
    taps = []
    for layer in range(max(TAPPED_LAYERS)):
        x = _transformer_layer(graph, x, layer, tensor)
        if layer + 1 in TAPPED_LAYERS:
            taps.append(graph.standardise(x))
    output = graph.apply("Concat", *taps, axis=2)

    inputs = [
        helper.make_tensor_value_info("patches", TensorProto.FLOAT, [1, "N", 3 * PATCH**2]),
        helper.make_tensor_value_info("positions", TensorProto.FLOAT, ["N", WIDTH]),
    ]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())
