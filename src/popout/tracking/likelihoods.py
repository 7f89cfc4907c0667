"""Whether a pixel's colour and motion are more like the subject's or like its surroundings'."""

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array

COLOUR_BINS, FLOW_BINS = 16, 32
# Added to each bin's share, so that no single value is proof.
COLOUR_FLOOR, FLOW_FLOOR = 1e-4, 1e-3
COLOUR_RATE = 0.1
# Flow is counted in thirds of its spread, but differences below this many pixels are noise.
LEAST_FLOW_SPREAD = 0.5

Bins = NDArray[np.intp]


def _counts(bins: Bins, shares: FloatArray, length: int) -> FloatArray:
    """The histograms of the subject and of the rest."""
    weights = (shares.ravel(), 1 - shares.ravel())
    return np.array([np.bincount(bins.ravel(), one, length) for one in weights], np.float32)


def _log_ratios(counts: FloatArray, floor: float) -> FloatArray:
    subject, background = counts / (counts.sum(axis=1, keepdims=True) + np.float32(1e-9)) + floor
    return np.log(subject / background)


def _colour_bins(rgb: UInt8Array) -> Bins:
    red, green, blue = (
        channel.astype(np.intp) for channel in cv2.split(rgb // (256 // COLOUR_BINS))
    )
    return (red * COLOUR_BINS + green) * COLOUR_BINS + blue


class Colours:
    """Running histograms, which forget slowly."""

    def __init__(self, rgb: UInt8Array, shares: FloatArray) -> None:
        self._counts = _counts(_colour_bins(rgb), shares, COLOUR_BINS**3)

    def add(self, rgb: UInt8Array, shares: FloatArray) -> None:
        self._counts += COLOUR_RATE * (Colours(rgb, shares)._counts - self._counts)

    def log_ratio(self, rgb: UInt8Array) -> FloatArray:
        return _log_ratios(self._counts, COLOUR_FLOOR)[_colour_bins(rgb)]


def flow_log_ratio(offsets: FloatArray, shares: FloatArray) -> FloatArray:
    """What moves as the subject does is likely a part of it. `shares` is where it is expected."""
    samples = offsets[::4, ::4].reshape(-1, 2)
    step = max(float(samples.std(axis=0).max()), LEAST_FLOW_SPREAD) / 3
    across, down = (
        ((offsets[..., axis] - middle) / step + FLOW_BINS / 2)
        .clip(0, FLOW_BINS - 1)
        .astype(np.intp)
        for axis, middle in enumerate(np.median(samples, axis=0))
    )
    bins = across * FLOW_BINS + down
    squares = _counts(bins, shares, FLOW_BINS**2).reshape(2, FLOW_BINS, FLOW_BINS)
    counts = np.array(
        [cv2.GaussianBlur(square, (0, 0), 0.7).ravel() for square in squares], np.float32
    )
    return _log_ratios(counts, FLOW_FLOOR)[bins]
