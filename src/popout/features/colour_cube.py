"""Histograms of whole colours, with five bits each of red, green and blue."""

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array

_BINS = 32


def colour_bins(rgb: UInt8Array) -> NDArray[np.uint16]:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR555).view(np.uint16)[..., 0]


def colour_likelihood(bins: NDArray[np.uint16], weights: FloatArray) -> FloatArray:
    """For each colour, its share of the weighted pixels, smoothed over the colours next to it."""
    cube = np.bincount(bins.ravel(), weights.ravel(), _BINS**3).astype(np.float32)
    counts = cv2.blur(cv2.blur(cube.reshape((_BINS,) * 3), (3, 3)).reshape(-1, _BINS), (3, 1))
    return np.asarray(counts.ravel() / (counts.sum() + 1e-9), np.float32)
