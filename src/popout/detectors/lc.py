"""Zhai and Shah: Visual attention detection in video sequences using spatiotemporal cues, 2006.

Only the spatial model, on grey levels, as saliency benchmarks use it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.scene import Scene


@dataclass(frozen=True)
class LuminanceContrast(PlainDetector):
    """Mean difference of a pixel's grey level from all others (Zhai and Shah 2006)."""

    name = "lc"

    def saliency(self, scene: Scene) -> FloatArray:
        grey = scene.grey()
        counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
        # One level up is a step away from every darker pixel, and towards every other.
        darker = counts.cumsum() - counts
        contrast = (2 * darker - grey.size).cumsum(dtype=np.float64)
        return np.asarray(cv2.LUT(grey, stretched(contrast.clip(max=contrast[counts > 0].max()))))
