"""Continuing a picture into the places where it is not known."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import BoolArray, FloatArray

# A neighbourhood of which this share is known takes nothing from further away.
_ENOUGH = 0.25


def spread(picture: NDArray[Any], known: BoolArray | FloatArray) -> FloatArray:
    """Everywhere, the mean of the nearest known pixels of an HxWxC picture: push and pull.

    `known` may be graded. If nothing is known, the result is the picture's mean.
    """
    weights = known.astype(np.float32) + 1e-12
    sums = cv2.merge([*cv2.split(picture.astype(np.float32) * weights[..., None]), weights])
    return np.ascontiguousarray(_filled(np.asarray(sums))[..., :-1])


def _filled(sums: FloatArray) -> FloatArray:
    height, width = sums.shape[:2]
    if max(height, width) == 1:
        return sums / sums[..., -1:]
    coarse = _filled(np.asarray(cv2.pyrDown(sums)))
    filled = np.asarray(cv2.pyrUp(coarse, dstsize=(width, height)), np.float32)
    filled *= np.maximum(_ENOUGH - sums[..., -1:], 0)
    filled += sums
    filled /= np.maximum(sums[..., -1:], _ENOUGH)
    return filled
