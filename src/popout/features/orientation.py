"""Oriented filters, and the pyramids on which they see coarser structure."""

from functools import cache

import cv2
import numpy as np

from popout.arrays import Floats
from popout.features.maps import magnitude

WAVELENGTH = 5.0
SIGMA = 2.0
_SIZE = (9, 9)


def pyramid(picture: Floats, levels: int) -> list[Floats]:
    """The picture, and then versions that are each half the size of the last."""
    pictures = [picture]
    while len(pictures) < levels:
        pictures.append(np.asarray(cv2.pyrDown(pictures[-1])))
    return pictures


def _angles(orientations: int) -> list[float]:
    return [np.pi * step / orientations for step in range(orientations)]


@cache
def _gabor_pair(angle: float) -> list[Floats]:
    """The even and the odd filter. Neither responds to flat brightness."""
    filters = [
        np.asarray(cv2.getGaborKernel(_SIZE, SIGMA, angle, WAVELENGTH, 1, phase, cv2.CV_32F))
        for phase in (0, np.pi / 2)
    ]
    return [(one - one.mean()) / np.abs(one).sum() for one in filters]


def gabor_energies(grey: Floats, orientations: int) -> Floats:
    """HxWxN: the strength of stripes at each angle, of which the first is vertical."""
    responses = [
        [cv2.filter2D(grey, -1, one) for one in _gabor_pair(angle)]
        for angle in _angles(orientations)
    ]
    return np.dstack([magnitude(even, odd) for even, odd in responses])


def steered_slopes(grey: Floats, orientations: int) -> Floats:
    """HxWxN: the size of the derivative along each angle, of which the first is horizontal."""
    across, down = (cv2.Sobel(grey, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    angles = np.array(_angles(orientations), np.float32)
    return np.abs(across[..., None] * np.cos(angles) + down[..., None] * np.sin(angles))
