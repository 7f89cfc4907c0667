"""Reading the weights of an exported graph back into its PyTorch network, to train it further."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from training.networks.mobilenet import FoldedConvolution

_WEIGHTED = (nn.Conv2d, nn.Linear, FoldedConvolution)


def _without_norms(network: nn.Module) -> None:
    """The export has folded each batch norm into the convolution before it."""
    for group in [module for module in network.modules() if isinstance(module, nn.Sequential)]:
        for index, layer in enumerate(list(group)):
            if isinstance(layer, nn.BatchNorm2d):
                group[index - 1].bias = nn.Parameter(torch.zeros(layer.num_features))
                group[index] = nn.Identity()


def _in_order_of_use(network: nn.Module, inputs: Mapping[str, Tensor]) -> list[nn.Module]:
    used: list[nn.Module] = []
    hooks = [
        module.register_forward_pre_hook(lambda module, _: used.append(module))
        for module in network.modules()
        if isinstance(module, _WEIGHTED)
    ]
    network(*inputs.values())
    for hook in hooks:
        hook.remove()
    return used


def _operands(graph: onnx.GraphProto, tensors: Mapping[str, Tensor]) -> Iterator[list[Tensor]]:
    """The weight, and any bias, of each convolution and linear layer."""
    for node in graph.node:
        if node.op_type in ("Conv", "Gemm", "MatMul") and node.input[1] in tensors:
            weight, *bias = (tensors[name] for name in node.input[1:])
            yield [weight.T if node.op_type == "MatMul" else weight, *bias]


@torch.no_grad()
def restore(network: nn.Module, path: Path, inputs: Mapping[str, Tensor]) -> None:
    """The network loses its batch norms, and then computes what the graph does."""
    graph = onnx.load(path).graph
    tensors = {
        tensor.name.removesuffix(".half"): torch.tensor(numpy_helper.to_array(tensor)).float()
        for tensor in graph.initializer
    }
    _without_norms(network)
    network.load_state_dict(tensors, strict=False)
    layers = _in_order_of_use(network, inputs)
    for layer, (weight, *bias) in zip(layers, _operands(graph, tensors), strict=True):
        if isinstance(layer, FoldedConvolution):
            scale = layer.gain / layer.deviation
            layer.weight.copy_(weight / scale[:, None, None, None])
            layer.offset.copy_(bias[0] + layer.mean * scale)
        else:
            layer.weight.copy_(weight)
            if bias:
                layer.bias.copy_(bias[0])
