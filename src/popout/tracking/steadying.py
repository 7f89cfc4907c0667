"""Mattes that do not flicker: each is mixed with the one before, wherever the picture is alike."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.odds import gaussian
from popout.io.photo import Pixels
from popout.outputs.cutout import Matting
from popout.outputs.geometry import bounds
from popout.tracking.motion import Flow, mismatch, sampled

# The share of the earlier matte, by the levels between a pixel's colour and its source's.
_EARLIER_SHARE = 0.75 * gaussian(np.arange(256, dtype=np.float32) ** 2, 7)
# Only an edge is steadied: farther from one, an earlier mistake would linger as a ghost.
_REACH = np.ones((9, 9), np.uint8)
# An eight-bit mixture would never quite arrive at clear or at opaque.
_SETTLED = np.interp(np.arange(256), (3, 252), (0, 255)).round().astype(np.uint8)


@dataclass
class KeptMatte:
    """Empty until its frame's matte is made. It names no other frame, so none piles up."""

    made: tuple[UInt8Array, UInt8Array] | None = None
    """The frame's colours and its matte."""


@dataclass(frozen=True)
class SteadyMatting:
    """The matting of one frame. The `flow` comes from the frame of the `earlier` matte."""

    matting: Matting
    own: KeptMatte
    earlier: KeptMatte
    flow: Flow | None

    def __call__(self, photo: Pixels, saliency: FloatArray) -> UInt8Array:
        alpha = self.matting(photo, saliency)
        if self.earlier.made is not None and self.flow is not None and alpha.any():
            rgb, earlier = self.earlier.made
            box = bounds(alpha).grown(len(_REACH), photo.size)
            sources = self.flow.sources_in(box, photo.size)
            share = np.asarray(
                cv2.LUT(mismatch(rgb, sources, photo.rgb[box.window], 3), _EARLIER_SHARE)
            )
            own = alpha[box.window]
            mixed = cv2.LUT(
                cv2.blendLinear(sampled(earlier, sources), own, share, 1 - share), _SETTLED
            )
            own[:] = mixed.clip(cv2.erode(own, _REACH), cv2.dilate(own, _REACH))
        self.own.made = photo.rgb, alpha
        return alpha
