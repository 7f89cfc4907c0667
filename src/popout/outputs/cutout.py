"""The subject alone, at full size."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from popout.arrays import Bytes, Floats
from popout.io.photo import Pixels
from popout.outputs.foreground import foreground
from popout.outputs.matte import matte

Matting = Callable[[Pixels, Floats], Bytes]
"""From a photo and its small map, cut at 1/2, to a matte of the photo's size."""


def closed_form_matting(photo: Pixels, saliency: Floats) -> Bytes:
    return matte(photo.flattened(), saliency)


def visible(alpha: Bytes, own_alpha: Bytes | None) -> Bytes:
    """What the photo hid stays hidden."""
    return alpha if own_alpha is None else np.asarray(cv2.min(alpha, own_alpha))


def cut_out(photo: Pixels, alpha: Bytes) -> Pixels:
    """Straight alpha over the subject's own colours."""
    mixed = alpha
    if photo.alpha is not None:
        # Where the photo is already half transparent, its colours are unmixed already.
        mixed = np.where((photo.alpha == 255) | (alpha == 0), alpha, np.uint8(255))
    return replace(photo, rgb=foreground(photo.rgb, mixed), alpha=visible(alpha, photo.alpha))
