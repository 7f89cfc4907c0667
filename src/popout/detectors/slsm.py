"""The top-down half of mask transfer: Wang, Yan and Zhou, Learn local priors by transferring
training masks for salient object detection, section II.A."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.parameters import Value, parameter
from popout.scene import Scene
from popout.transfer.index import DESCRIPTORS, OVERLAP, WINDOWS, shipped_index
from popout.transfer.windows import placed_mean, placed_sum

MAP_SIZE = (64, 64)
EMPTY_WEIGHT = 0.3
FLAT_DEVIATION = 1.0


@dataclass(frozen=True)
class SpecificLocation(PlainDetector):
    """Masks of similar training windows, placed in the photo's windows (Wang, Yan and Zhou)."""

    name = "slsm"
    paper: ClassVar[Mapping[str, Value]] = {
        "descriptor": "gist",
        "by_coverage": False,
    }

    windows: int = parameter(WINDOWS, "N, the objectness windows of a photo", low=1, high=1000)
    overlap: float = parameter(
        OVERLAP, "the most that two windows overlap, as intersection over union", low=0, high=1
    )
    neighbours: int = parameter(
        100, "M, the training windows whose masks each window gets", low=1, high=1_000_000
    )
    descriptor: str = parameter(
        "context",
        "gist, or context, which adds a window's place and colour contrast to it",
        choices=tuple(DESCRIPTORS),
    )
    by_coverage: bool = parameter(True, "average only the windows that cover a pixel, not all N")

    def saliency(self, scene: Scene) -> FloatArray:
        return self.location_map(scene)

    def location_map(self, scene: Scene) -> FloatArray:
        """Eq. 1, scaled to 0..1."""
        # Some training window is always nearest, so a flat colour would be given a subject too.
        if np.max(cv2.meanStdDev(scene.rgb)[1]) < FLAT_DEVIATION:
            return np.zeros(MAP_SIZE, np.float32)
        index = shipped_index()
        windows = index.objectness.windows(scene, self.windows, self.overlap)
        descriptors = DESCRIPTORS[self.descriptor](scene, windows)
        masks = index.prototypes[self.descriptor].soft_masks(descriptors, self.neighbours)
        if self.by_coverage:
            return stretched(placed_mean(masks, windows, MAP_SIZE, EMPTY_WEIGHT))
        return stretched(placed_sum(masks, windows, MAP_SIZE))
