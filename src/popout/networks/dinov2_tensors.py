"""The published weights of DINOv2 ViT-S/14 (Oquab et al. 2023), as our graph takes them."""

from collections.abc import Iterator

import numpy as np

from popout.arrays import FloatArray
from popout.networks.binding import IMAGENET_DEVIATION, IMAGENET_MEAN, Published, linear_tensors
from popout.networks.runtime import Tensors

PATCH = 14
WIDTH = 384
LAYERS = 12
TAPPED_LAYERS = (3, 6, 9, 12)
TAPPED_ATTENTION = 10


def graph_tensors(published: Published, *, int8: bool) -> Tensors:
    """Every constant of the graph by name, given a look-up of the published tensors."""
    projection = "embeddings.patch_embeddings.projection"
    kernel = published(f"{projection}.weight").transpose(0, 2, 3, 1) / IMAGENET_DEVIATION
    bias = published(f"{projection}.bias") - (kernel * IMAGENET_MEAN).sum(axis=(1, 2, 3))
    first_position = published("embeddings.position_embeddings")[:, :1]
    tensors: Tensors = {
        "unit_gain": np.ones(WIDTH, np.float32),
        "class_token": published("embeddings.cls_token") + first_position,
    }
    tensors |= linear_tensors("embedding", kernel.reshape(WIDTH, -1), bias, int8=False)
    for layer in range(LAYERS):
        for name, weight, bias in _linear_maps(published, layer):
            tensors |= linear_tensors(f"{layer}.{name}", weight, bias, int8=int8)
    return tensors


def _linear_maps(published: Published, layer: int) -> Iterator[tuple[str, FloatArray, FloatArray]]:
    """A layer's weights and biases, with the norms' gains and the layer scales folded in."""

    def tensor(name: str) -> FloatArray:
        return published(f"encoder.layer.{layer}.{name}")

    def after_norm(norm: str, name: str) -> tuple[FloatArray, FloatArray]:
        weight = tensor(f"{name}.weight")
        bias = tensor(f"{name}.bias") + weight @ tensor(f"{norm}.bias")
        return weight * tensor(f"{norm}.weight"), bias

    def scaled(name: str, layer_scale: str) -> tuple[FloatArray, FloatArray]:
        scale = tensor(f"{layer_scale}.lambda1")
        return tensor(f"{name}.weight") * scale[:, None], tensor(f"{name}.bias") * scale

    for part in ("query", "key", "value"):
        yield part, *after_norm("norm1", f"attention.attention.{part}")
    yield "attended", *scaled("attention.output.dense", "layer_scale1")
    yield "widen", *after_norm("norm2", "mlp.fc1")
    yield "narrow", *scaled("mlp.fc2", "layer_scale2")
