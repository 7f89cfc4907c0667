"""Goferman, Zelnik-Manor and Tal: Context-aware saliency detection, 2010.

Departures, for speed, unless the preset is `paper`: the picture is 176 pixels long, not 250, and
patches are compared in their leading cosine coefficients. There is no face detector, and no centre
prior, which came later.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.colour import lab_units
from popout.features.maps import resized, stretched, with_long_side
from popout.features.pairwise import distances, grid_points
from popout.parameters import Value, parameter
from popout.scene import Scene

PATCH = 7
STRIDE = 4
SCALES = (1.0, 0.8, 0.5, 0.3)
NEIGHBOUR_SCALES = (1.0, 0.5, 0.25)
SMALLEST_SCALE = 0.2
POSITION_WEIGHT = 3
ATTENDED = 0.8
LAB_RANGE = 100


@cache
def cosine_basis(frequencies: int) -> FloatArray:
    """Scaled so that, with all frequencies, a distance is the root mean square over a patch."""
    waves = np.cos(np.pi * np.outer(np.arange(PATCH) + 0.5, np.arange(frequencies)) / PATCH)
    waves /= np.linalg.norm(waves, axis=0)
    return (np.kron(waves, waves) / (PATCH * LAB_RANGE)).astype(np.float32)


@dataclass(frozen=True)
class _Patches:
    shape: tuple[int, int]
    colours: FloatArray
    positions: FloatArray
    """With the picture's longer side as 1."""


def _patches(lab: FloatArray, side: float, basis: FloatArray) -> _Patches:
    small = with_long_side(lab, side)
    height, width = (max(1, round(length / STRIDE)) for length in small.shape[:2])
    margin = (PATCH - STRIDE + 1) // 2
    padded = np.pad(
        resized(small, (width * STRIDE, height * STRIDE)), [(margin,) * 2] * 2 + [(0, 0)], "edge"
    )
    windows = sliding_window_view(padded, (PATCH, PATCH), (0, 1))[::STRIDE, ::STRIDE]
    colours = (windows.reshape(-1, PATCH**2) @ basis).reshape(height * width, -1)
    return _Patches((height, width), colours, grid_points(height, width))


def distinctness(own: _Patches, others: list[_Patches], count: int) -> FloatArray:
    """High where even the most similar patches differ. A far one counts as more similar."""
    unlike = distances(own.colours, np.vstack([other.colours for other in others]))
    apart = distances(own.positions, np.vstack([other.positions for other in others]))
    unlike /= 1 + POSITION_WEIGHT * apart
    count = min(count, unlike.shape[1])
    unlike.partition(count - 1, axis=1)
    return (1 - np.exp(-unlike[:, :count].mean(axis=1))).reshape(own.shape)


def with_context(saliency: FloatArray) -> FloatArray:
    """Dimmed with distance from the attended places."""
    to_focus = cv2.distanceTransform((saliency <= ATTENDED).view(np.uint8), cv2.DIST_L2, 5)
    return saliency * (1 - stretched(to_focus))


@dataclass(frozen=True)
class ContextAware(PlainDetector):
    """Patches unlike all others at several scales, and what is near them (Goferman et al. 2010)."""

    name = "ca"
    paper: ClassVar[Mapping[str, Value]] = {"side": 250, "frequencies": PATCH}

    side: int = parameter(176, "pixels along the longer side of the picture", low=32, high=256)
    similar: int = parameter(64, "K, the most similar patches that are averaged", low=2, high=1000)
    frequencies: int = parameter(
        4, "cosine frequencies along a patch's side; 7 compares whole patches", low=1, high=PATCH
    )

    def saliency(self, scene: Scene) -> FloatArray:
        lab = lab_units(with_long_side(scene.lab(), self.side))
        basis, maps = cosine_basis(self.frequencies), []
        for scale in SCALES:
            scales = sorted({max(scale * one, SMALLEST_SCALE) for one in NEIGHBOUR_SCALES})
            patches = [_patches(lab, self.side * one, basis) for one in scales]
            distinct = stretched(distinctness(patches[-1], patches, self.similar), 1 / LAB_RANGE)
            maps.append(with_context(resized(distinct, (lab.shape[1], lab.shape[0]))))
        return stretched(np.mean(maps, axis=0))
