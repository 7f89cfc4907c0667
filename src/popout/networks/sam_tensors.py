"""The published weights of SAM 2.1 Hiera-T (Ravi et al. 2024), as our two graphs take them."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from popout.arrays import FloatArray
from popout.networks.binding import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    Published,
    linear_tensors,
    resampling,
)
from popout.networks.runtime import Tensors

SIDE, CANVAS = 448, 1024
"""Of the square that a picture is squeezed into, and of the one that the network learned from.

The picture takes the positions of the middle of that canvas. With the canvas's own positions shrunk
to fit, a click would reach across too few cells, and find only scraps of objects.
"""
WIDTH = 256
MASKS = 4
DECODER_LAYERS = 2
_FIRST_WIDTH = 96
_DEPTHS, _WINDOWS, _GLOBAL_BLOCKS = (1, 2, 7, 2), (8, 4, 14, 7), (5, 7, 9)
_PROJECTIONS = ("q_proj", "k_proj", "v_proj", "o_proj")
PERCEPTRON = ("proj_in", "layers.0", "proj_out")
_OUTPUT_TOKENS = ("obj_score_token", "iou_token", "mask_tokens")
FREQUENCIES = "shared_image_embedding.positional_embedding"


class Block(NamedTuple):
    """One block of the Hiera encoder (Ryali et al. 2023)."""

    stage: int
    pools: bool
    """Whether it opens a stage, and so halves the grid and doubles the width."""
    window: int
    """The side of the squares within which it attends, or 0 for the whole picture."""

    @property
    def width(self) -> int:
        return _FIRST_WIDTH << self.stage


def blocks() -> list[Block]:
    stages = [stage for stage, depth in enumerate(_DEPTHS) for _ in range(depth)]
    openers = set(accumulate(_DEPTHS))
    return [
        Block(stage, pools, 0 if index in _GLOBAL_BLOCKS else _WINDOWS[stage - pools])
        for index, stage in enumerate(stages)
        for pools in [index in openers]
    ]


def encoder_tensors(published: Published, *, int8: bool) -> Tensors:
    """Every constant of the encoder's graph by name."""

    def tensor(name: str) -> FloatArray:
        return published(f"vision_encoder.backbone.{name}")

    coarse, tile = tensor("pos_embed")[0], tensor("pos_embed_window")[0]
    cells, margin = SIDE // 4, (CANVAS - SIDE) // 8
    stretch = resampling(coarse.shape[1], CANVAS // 4)[margin : margin + cells]
    positions = stretch @ coarse @ stretch.T + np.tile(tile, (cells // tile.shape[1],) * 2)
    positions += tensor("patch_embed.projection.bias")[:, None, None]
    tensors: Tensors = {
        "mean": IMAGENET_MEAN[:, None, None],
        "patches": tensor("patch_embed.projection.weight") / IMAGENET_DEVIATION[:, None, None],
        "positions": np.ascontiguousarray(positions.transpose(1, 2, 0)),
    }
    for index, block in enumerate(blocks()):
        tensors |= _block_tensors(published, index, block, int8)
    return tensors | _neck_tensors(published)


def _block_tensors(published: Published, index: int, block: Block, int8: bool) -> Tensors:
    """With the norms' gains and shifts folded into the linear maps that follow them."""

    def pair(name: str) -> tuple[FloatArray, FloatArray]:
        return _pair(published, f"vision_encoder.backbone.blocks.{index}.{name}")

    def after_norm(norm: str, name: str) -> tuple[FloatArray, FloatArray]:
        (gain, shift), (weight, bias) = pair(norm), pair(name)
        return weight * gain, bias + weight @ shift

    # The zeros that pad a window get the bias too, so the attention adds it after the padding.
    late_bias = pair("attn.qkv")[1]
    weight, bias = after_norm("layer_norm1", "attn.qkv")
    maps = {
        "qkv": (weight, bias - late_bias),
        "attended": pair("attn.proj"),
        "widen": after_norm("layer_norm2", "mlp.proj_in"),
        "narrow": pair("mlp.proj_out"),
    }
    if block.pools:
        maps["shortcut"] = after_norm("layer_norm1", "proj")
    tensors: Tensors = {
        f"{index}.late_bias": late_bias,
        f"unit_gain{block.width}": np.ones(block.width, np.float32),
    }
    for name, (weight, bias) in maps.items():
        tensors |= linear_tensors(f"{index}.{name}", weight, bias, int8=int8)
    return tensors


def _neck_tensors(published: Published) -> Tensors:
    """A linear map for each stage. The first two include the decoder's own narrowing."""
    tensors: Tensors = {}
    for stage in range(len(_DEPTHS)):
        weight, bias = _pair(published, f"vision_encoder.neck.convs.{len(_DEPTHS) - 1 - stage}")
        weight = weight[..., 0, 0]
        if stage < 2:
            narrowing, shift = _pair(published, f"mask_decoder.conv_s{stage}")
            weight, bias = narrowing[..., 0, 0] @ weight, narrowing[..., 0, 0] @ bias + shift
        if stage == 2:
            bias = bias + published("no_memory_embedding").ravel()
        tensors |= linear_tensors(f"neck{stage}", weight, bias, int8=False)
    return tensors


def decoder_tensors(published: Published) -> Tensors:
    """Every constant of the decoder's graph by name."""
    tokens = [published(f"mask_decoder.{name}.weight") for name in _OUTPUT_TOKENS]
    centres = (np.indices((SIDE // 16,) * 2)[::-1].reshape(2, -1).T + 0.5) / (SIDE // 16)
    tensors: Tensors = {
        "output_tokens": np.concatenate(tokens)[None],
        "positions": fourier_features(centres, published(FREQUENCIES)),
        "no_mask": published("prompt_encoder.no_mask_embed.weight"),
    }
    for name in _decoder_norms():
        tensors[f"{name}.gain"], tensors[f"{name}.shift"] = _pair(published, name)
    for name in _decoder_maps():
        weight, bias = _pair(published, name)
        # Each convolution's stride is its side, so it is a linear map of a square of cells.
        if "upscale" in name:
            weight, bias = weight.transpose(2, 3, 1, 0).reshape(-1, len(weight)), np.tile(bias, 4)
        elif weight.ndim == 4:
            weight = weight.transpose(0, 2, 3, 1).reshape(len(weight), -1)
        tensors |= linear_tensors(name, weight, bias, int8=False)
    return tensors


def with_changes(tensors: Tensors, changes: Mapping[str, FloatArray]) -> Tensors:
    """Each tensor plus the change of its name, or else the product of `NAME.down` and `NAME.up`."""
    changes = {name: change.astype(np.float32) for name, change in changes.items()}
    for name in tensors:
        if f"{name}.up" in changes:
            changes[name] = changes[f"{name}.down"] @ changes[f"{name}.up"]
    return {name: tensor + changes.get(name, 0) for name, tensor in tensors.items()}


def fourier_features(points: FloatArray, frequencies: FloatArray) -> FloatArray:
    """The positional encoding of (x, y) in 0..1."""
    angles = 2 * np.pi * SIDE / CANVAS * (2 * points - 1) @ frequencies
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def _decoder_norms() -> list[str]:
    return [
        *(f"prompt_encoder.mask_embed.layer_norm{number}" for number in (1, 2)),
        *(f"{layer}.layer_norm{number}" for layer in decoder_layers() for number in (1, 2, 3, 4)),
        "mask_decoder.transformer.layer_norm_final_attn",
        "mask_decoder.upscale_layer_norm",
    ]


def _decoder_maps() -> list[str]:
    kinds = ("self_attn", "cross_attn_token_to_image", "cross_attn_image_to_token")
    attentions = [f"{layer}.{kind}" for layer in decoder_layers() for kind in kinds]
    attentions.append("mask_decoder.transformer.final_attn_token_to_image")
    heads = [*(f"output_hypernetworks_mlps.{mask}" for mask in range(MASKS)), "iou_prediction_head"]
    return [
        *(f"prompt_encoder.mask_embed.conv{number}" for number in (1, 2, 3)),
        *(f"{attention}.{part}" for attention in attentions for part in _PROJECTIONS),
        *(f"{layer}.mlp.proj_{end}" for layer in decoder_layers() for end in ("in", "out")),
        *(f"mask_decoder.{head}.{part}" for head in heads for part in PERCEPTRON),
        *(f"mask_decoder.upscale_conv{number}" for number in (1, 2)),
    ]


def decoder_layers() -> list[str]:
    return [f"mask_decoder.transformer.layers.{layer}" for layer in range(DECODER_LAYERS)]


def _pair(published: Published, name: str) -> tuple[FloatArray, FloatArray]:
    return published(f"{name}.weight"), published(f"{name}.bias")
