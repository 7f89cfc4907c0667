"""Oriented filters and their pyramids, and local binary patterns (Ojala et al. 1996)."""

from functools import cache

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import magnitude
from popout.kernel import kernel

ITTI_ORIENTATIONS = 4
WAVELENGTH = 5.0
SIGMA = 2.0
_SIZE = (9, 9)


def pyramid(picture: FloatArray, levels: int) -> list[FloatArray]:
    """The picture, and then versions that are each half the size of the last."""
    pictures = [picture]
    while len(pictures) < levels:
        pictures.append(np.asarray(cv2.pyrDown(pictures[-1])))
    return pictures


def _angles(orientations: int) -> list[float]:
    return [np.pi * step / orientations for step in range(orientations)]


@cache
def _gabor_pair(angle: float) -> list[FloatArray]:
    """The even and the odd filter. Neither responds to flat brightness."""
    filters = [
        np.asarray(cv2.getGaborKernel(_SIZE, SIGMA, angle, WAVELENGTH, 1, phase, cv2.CV_32F))
        for phase in (0, np.pi / 2)
    ]
    return [(one - one.mean()) / np.abs(one).sum() for one in filters]


def gabor_energies(grey: FloatArray, orientations: int) -> FloatArray:
    """HxWxN: the strength of stripes at each angle, of which the first is vertical."""
    responses = [
        [cv2.filter2D(grey, -1, one) for one in _gabor_pair(angle)]
        for angle in _angles(orientations)
    ]
    return np.dstack([magnitude(even, odd) for even, odd in responses])


def steered_slopes(grey: FloatArray, orientations: int) -> FloatArray:
    """HxWxN: the size of the derivative along each angle, of which the first is horizontal."""
    across, down = (cv2.Sobel(grey, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    angles = np.array(_angles(orientations), np.float32)
    return np.abs(across[..., None] * np.cos(angles) + down[..., None] * np.sin(angles))


def local_binary_patterns(grey: UInt8Array) -> UInt8Array:
    """Each pixel's 8-bit code: a bit for each neighbour that is at least as bright.

    Bit 0 is the right neighbour and the rest follow anticlockwise. The border is repeated.
    """
    codes = np.empty(grey.shape, np.uint8)
    _encode(np.pad(grey, 1, mode="edge"), codes)
    return codes


@kernel
def _encode(padded: UInt8Array, codes: UInt8Array) -> None:
    for y in range(codes.shape[0]):
        above, row, below, out = padded[y], padded[y + 1], padded[y + 2], codes[y]
        for x in range(codes.shape[1]):
            centre = row[x + 1]
            out[x] = (
                (row[x + 2] >= centre)
                | (above[x + 2] >= centre) << 1
                | (above[x + 1] >= centre) << 2
                | (above[x] >= centre) << 3
                | (row[x] >= centre) << 4
                | (below[x] >= centre) << 5
                | (below[x + 1] >= centre) << 6
                | (below[x + 2] >= centre) << 7
            )
