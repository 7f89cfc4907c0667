"""The subject alone, at full size."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeGuard

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.io.photo import Pixels
from popout.outputs.foreground import foreground
from popout.outputs.geometry import bounds

Matting = Callable[[Pixels, FloatArray], UInt8Array]
"""From a photo and its small map, cut at 1/2, to a matte of the photo's size."""

_CLEAR = 8
_MOST_OF_RIM, _SOME_OF_RIM = 0.7, 0.1
_RECTANGULAR = 0.93


def is_cut_out(own_alpha: UInt8Array | None) -> TypeGuard[UInt8Array]:
    """Whether a picture's background is transparent already.

    A photo with rounded corners, or with a transparent bar or patch, is still a photo.
    """
    if own_alpha is None or not own_alpha.any():
        return False
    rim = np.concatenate([own_alpha[0], own_alpha[-1], own_alpha[:, 0], own_alpha[:, -1]])
    clear_rim = np.mean(rim < _CLEAR)
    shown = own_alpha >= _CLEAR
    fullness = np.count_nonzero(shown) / max(1, math.prod(bounds(shown).size))
    return bool(clear_rim > _MOST_OF_RIM or (clear_rim > _SOME_OF_RIM and fullness < _RECTANGULAR))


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
