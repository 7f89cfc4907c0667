"""SAM 2.1: an embedding of a picture, and from that the masks of what points or a box mark."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.fitted import fitted_arrays
from popout.locked_cache import locked_cache
from popout.networks import hub
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network, Tensors, require_device
from popout.networks.sam_tensors import (
    FREQUENCIES,
    SIDE,
    decoder_tensors,
    encoder_tensors,
    fourier_features,
    with_changes,
)
from popout.networks.shipped import shipped_graph

MASK_SIDE = SIDE // 4
FIRMEST = 14
"""The log-odds of an earlier mask's surest cells."""
TUNING = Path(__file__).with_name("weights") / "sam-tuning.npz"
_NO_MASK = np.zeros((MASK_SIDE, MASK_SIDE), np.float32)


class Role(IntEnum):
    """What a prompt's point stands for, numbered as in the published weights."""

    OUTSIDE = 0
    INSIDE = 1
    TOP_LEFT = 2
    BOTTOM_RIGHT = 3


class Prompt(NamedTuple):
    """`x` and `y` are shares of the picture's width and height."""

    x: float
    y: float
    role: Role


class Embedding(NamedTuple):
    stride4: FloatArray
    stride8: FloatArray
    stride16: FloatArray


class Mask(NamedTuple):
    log_odds: FloatArray
    """MASK_SIDE x MASK_SIDE."""
    score: float
    """The IoU that the network expects."""


class Sam:
    """The encoder is in int8 on a CPU and in float32 on a GPU, unless `int8` says otherwise."""

    def __init__(self, weights: Path, hardware: Hardware, int8: bool | None = None) -> None:
        int8 = hardware.device == "cpu" if int8 is None else int8
        with hub.SAM.opened(weights) as published:
            encoder, decoder = encoder_tensors(published, int8=int8), decoder_tensors(published)
            self._frequencies = published(FREQUENCIES)
            self._roles = published("prompt_encoder.point_embed.weight")
            self._end = published("prompt_encoder.not_a_point_embed.weight")
        graph = shipped_graph("sam-encoder-int8" if int8 else "sam-encoder-float32")
        self._encoder = Network(graph, hardware, encoder)
        self._decoder, self._tuned = (
            Network(shipped_graph("sam-decoder"), hardware, tensors)
            for tensors in (decoder, with_changes(decoder, fitted_arrays(TUNING)))
        )

    def embedding(self, rgb: UInt8Array) -> Embedding:
        return Embedding(*self._encoder(picture=resized(rgb, (SIDE, SIDE))[None]))

    def masks(
        self, embedding: Embedding, prompts: Sequence[Prompt], earlier: FloatArray | None = None
    ) -> list[Mask]:
        """One for an unambiguous prompt, and then three readings of an ambiguous one.

        `earlier` are the log-odds of a mask that the prompts correct.
        """
        log_odds, scores = self._decoder(**self.inputs(embedding, prompts, earlier))
        return list(map(Mask, log_odds, scores.ravel().tolist()))

    def tuned_mask(
        self, embedding: Embedding, prompts: Sequence[Prompt], earlier: FloatArray | None = None
    ) -> Mask:
        """From a copy of the decoder that has learned to give whole objects and to correct them."""
        log_odds, scores = self._tuned(**self.inputs(embedding, prompts, earlier))
        return Mask(log_odds[0], scores.item(0))

    def inputs(
        self, embedding: Embedding, prompts: Sequence[Prompt], earlier: FloatArray | None
    ) -> Tensors:
        """Those of the decoder's graph."""
        places = fourier_features(np.array(prompts)[:, :2], self._frequencies)
        points = np.vstack([places + self._roles[[each.role for each in prompts]], self._end])
        return {
            **embedding._asdict(),
            "points": points[None],
            "mask": _NO_MASK if earlier is None else earlier,
            "has_mask": np.array(earlier is not None),
        }


def load_sam(hardware: Hardware) -> Sam:
    """The shared network, downloaded first if need be."""
    require_device(hardware.device)
    return _shared(hub.SAM.path(), hardware)


_shared = locked_cache(Sam)
