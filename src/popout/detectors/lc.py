"""Zhai and Shah: Visual attention detection in video sequences using spatiotemporal cues, 2006.

Only the spatial model, on grey levels, as saliency benchmarks use it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import Floats
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.scene import Scene

_LEVELS = np.arange(256, dtype=np.float32)
_LEVEL_DISTANCES = np.abs(_LEVELS[:, None] - _LEVELS)


@dataclass(frozen=True)
class LuminanceContrast(PlainDetector):
    """Mean difference of a pixel's grey level from all others (Zhai and Shah 2006)."""

    name = "lc"

    def saliency(self, scene: Scene) -> Floats:
        grey = scene.grey()
        shares = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel() / grey.size
        present = shares > 0
        table = np.zeros(256, np.float32)
        table[present] = stretched((_LEVEL_DISTANCES @ shares)[present])
        return np.asarray(cv2.LUT(grey, table))
