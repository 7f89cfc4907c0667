"""DINOv2 ViT-S/14 (Oquab et al. 2023)."""

import onnx
from onnx import TensorProto

from popout.networks import hub
from popout.networks.dinov2_tensors import (
    LAYERS,
    PATCH,
    TAPPED_ATTENTION,
    TAPPED_LAYERS,
    WIDTH,
    graph_tensors,
)
from popout.networks.runtime import Tensors
from training.graphs.builder import Graph

HEADS = 6
TOKEN_WIDTH = len(TAPPED_LAYERS) * WIDTH


def graphs() -> dict[str, onnx.ModelProto]:
    with hub.DINOV2.opened(hub.DINOV2.path()) as published:
        return {
            "dinov2-int8": _dinov2(graph_tensors(published, int8=True)),
            "dinov2-float32": _dinov2(graph_tensors(published, int8=False)),
        }


def _dinov2(tensors: Tensors) -> onnx.ModelProto:
    """The graph that takes these tensors.

    Inputs: `patches` (1, N, 588), rows of RGB values in 0..255, and `positions` (N, 384).
    Outputs, each (1, 1 + N, 384) with the class token first: the standardised tokens of each tapped
    layer, and then what the heads of the tapped attention gather.
    """
    graph = Graph(tensors)
    x = graph.apply("Add", graph.linear("patches", "embedding"), "positions")
    x = graph.apply("Concat", "class_token", x, axis=1)
    taps, gathered = [], {}
    for layer in range(LAYERS):
        x, gathered[layer + 1] = _transformer_layer(graph, x, layer)
        if layer + 1 in TAPPED_LAYERS:
            taps.append(graph.standardise(x))
    inputs = {
        "patches": (TensorProto.FLOAT, [1, "N", 3 * PATCH**2]),
        "positions": (TensorProto.FLOAT, ["N", WIDTH]),
    }
    return graph.model("dinov2", inputs, [*taps, gathered[TAPPED_ATTENTION]])


def _transformer_layer(graph: Graph, x: str, layer: int) -> tuple[str, str]:
    """Its tokens, and what its attention gathered."""
    standard = graph.standardise(x)
    parts = (graph.linear(standard, f"{layer}.{part}") for part in ("query", "key", "value"))
    gathered = graph.attention(*parts, heads=HEADS)
    x = graph.apply("Add", x, graph.linear(gathered, f"{layer}.attended"))
    hidden = graph.gelu(graph.linear(graph.standardise(x), f"{layer}.widen"))
    return graph.apply("Add", x, graph.linear(hidden, f"{layer}.narrow")), gathered
