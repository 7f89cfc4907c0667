"""Writing a trained network into the package as an ONNX graph with float16 weights."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from training.graphs import OPSET

SMALLEST_HALVED = 1024


def _halve_weights(graph: onnx.GraphProto) -> None:
    """ONNX Runtime folds the casts back to float32 when it loads the graph."""
    for tensor in graph.initializer:
        values, name = numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size >= SMALLEST_HALVED:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            graph.node.insert(0, cast)


def export(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    path: Path,
    *,
    taps: Sequence[str] = (),
    free_axes: Mapping[str, Mapping[int, str]] | None = None,
) -> None:
    """`network` returns its logits, then `taps`: inner values that keep a name to be cut out by."""
    written = io.BytesIO()
    torch.onnx.export(
        network.cpu().eval(),
        tuple(inputs.values()),
        written,
        input_names=list(inputs),
        output_names=["logits", *taps],
        dynamic_axes=free_axes,
        opset_version=OPSET,
        dynamo=False,
    )
    model = onnx.load_from_string(written.getvalue())
    model.graph.value_info.extend(model.graph.output[1:])
    del model.graph.output[1:]
    _halve_weights(model.graph)
    onnx.save(model, path)
