"""GIST (Oliva and Torralba 2001) of many windows, from Gabor responses that are computed once."""

from functools import cache

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.features.maps import magnitude, resized
from popout.features.texture import pyramid
from popout.scene import Scene, per_scene
from popout.transfer.windows import IntegralImage, areas

SIDE = 192
PYRAMID_LEVELS = 5
OCTAVES = 3
ORIENTATIONS = 8
CELLS = 4
LENGTH = OCTAVES * ORIENTATIONS * CELLS**2
WAVELENGTH = 4
FAINT_NORM = 8.0


@cache
def _gabor_bank() -> FloatArray:
    """An even and an odd filter for each orientation. None responds to flat brightness.

    They are smaller and finer than those of `gabor_energies`, and the index is fitted to them.
    """
    y, x = np.mgrid[-3:4, -3:4]
    envelope = np.exp(-(x**2 + y**2) / (2 * 1.7**2))
    envelope /= envelope.sum()
    angles = np.arange(ORIENTATIONS)[:, None, None] * np.pi / ORIENTATIONS
    phase = (x * np.cos(angles) + y * np.sin(angles)) * 2 * np.pi / WAVELENGTH
    bank = np.stack([np.cos(phase), np.sin(phase)], axis=1) * envelope
    return (bank - envelope * bank.sum(axis=(2, 3), keepdims=True)).astype(np.float32)


@per_scene
def _energies(scene: Scene) -> list[IntegralImage]:
    """Response strength by orientation, for each level of a pyramid from fine to coarse."""
    square = resized(scene.grey(), (SIDE, SIDE)).astype(np.float32)
    levels = []
    for grey in pyramid(square, PYRAMID_LEVELS):
        half = (len(grey) // 2,) * 2
        energy = [
            resized(magnitude(cv2.filter2D(grey, -1, even), cv2.filter2D(grey, -1, odd)), half)
            for even, odd in _gabor_bank()
        ]
        levels.append(IntegralImage(np.dstack(energy)))
    return levels


def gist(scene: Scene, windows: FloatArray) -> FloatArray:
    """A row of `LENGTH` numbers for each window, of unit length unless the window is nearly flat.

    A window half the size reads the pyramid one level finer, as if all were resized alike.
    """
    coarsest_start = PYRAMID_LEVELS - OCTAVES
    halvings = np.floor(-np.log2(areas(windows)) / 2)
    starts = (coarsest_start - halvings).clip(0, coarsest_start)
    pooled = np.empty((len(windows), OCTAVES, CELLS, CELLS, ORIENTATIONS), np.float32)
    for start in range(coarsest_start + 1):
        for octave, level in enumerate(_energies(scene)[start : start + OCTAVES]):
            pooled[starts == start, octave] = level.means(windows[starts == start], CELLS)
    # The root keeps one strong edge from outweighing all texture.
    rows = np.sqrt(pooled.reshape(-1, LENGTH).clip(0))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(FAINT_NORM)
