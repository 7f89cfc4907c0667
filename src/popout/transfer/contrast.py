"""Colour contrast of segments against the background (Eq. 2 and 3)."""

import cv2
import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.histograms import region_histograms, region_means
from popout.features.maps import stretched

HSV_BINS = (8, 4, 8)
LEAST_CONTRAST = 1e-3


def hsv_bins(rgb: UInt8Array) -> UInt8Array:
    """Each pixel's bin in a joint histogram of hue, saturation and value, with shape HxWx1."""
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL)
    hue, saturation, value = (hsv[..., c : c + 1] // (256 // n) for c, n in enumerate(HSV_BINS))
    return np.asarray((hue * HSV_BINS[1] + saturation) * HSV_BINS[2] + value, np.uint8)


def cosine_contrast(histograms: FloatArray, background: FloatArray) -> FloatArray:
    """Eq. 2, for every pair of a histogram and a background histogram."""
    one, other = (h / np.linalg.norm(h, axis=1, keepdims=True) for h in (histograms, background))
    return 1 - one @ other.T


def background_contrast(
    labels: IntArray, bins: UInt8Array, location: FloatArray, nearest: int, power: float
) -> FloatArray:
    """Eq. 3 as a map in 0..1: each segment's mean contrast to its `nearest` background segments.

    The background is where `location` is below its mean. Without any, the map is empty.
    """
    is_background = region_means(labels, location) < location.mean()
    if not is_background.any():
        return np.zeros(labels.shape, np.float32)
    histograms = region_histograms(labels, len(is_background), bins, 256)[:, 0] ** power
    contrasts = cosine_contrast(histograms, histograms[is_background])
    return stretched(np.sort(contrasts)[:, :nearest].mean(axis=1), LEAST_CONTRAST)[labels]
