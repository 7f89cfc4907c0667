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
    # Plane by plane, since NumPy is slow to broadcast along a short last axis.
    sums = [plane * weights for plane in cv2.split(picture)]
    return np.atleast_3d(np.asarray(cv2.merge(_filled(sums, weights)), np.float32))


def _filled(sums: list[NDArray[Any]], weights: NDArray[Any]) -> list[NDArray[Any]]:
    if weights.size == 1:
        return [plane / weights for plane in sums]
    coarse = _filled([cv2.pyrDown(plane) for plane in sums], cv2.pyrDown(weights))
    total = np.maximum(weights, _ENOUGH)
    lacking = total - weights
    for own, wider in zip(sums, coarse, strict=True):
        cv2.accumulateProduct(cv2.pyrUp(wider, dstsize=weights.shape[::-1]), lacking, own)
        own /= total
    return sums
