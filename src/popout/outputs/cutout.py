"""The subject alone, at full size."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.io.photo import Pixels
from popout.outputs.foreground import foreground

Matting = Callable[[Pixels, FloatArray], UInt8Array]
"""From a photo and its small map, cut at 1/2, to a matte of the photo's size."""


def visible(alpha: UInt8Array, own_alpha: UInt8Array | None) -> UInt8Array:
    """What the photo hid stays hidden."""
    return alpha if own_alpha is None else np.asarray(cv2.min(alpha, own_alpha))


def cut_out(photo: Pixels, alpha: UInt8Array) -> Pixels:
    """Straight alpha over the subject's own colours."""
    mixed = alpha
    if photo.alpha is not None:
        # Where the photo is already half transparent, its colours are unmixed already.
        mixed = np.where((photo.alpha == 255) | (alpha == 0), alpha, np.uint8(255))
    return replace(photo, rgb=foreground(photo.rgb, mixed), alpha=visible(alpha, photo.alpha))
