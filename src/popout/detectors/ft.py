"""Achanta, Hemami, Estrada and Süsstrunk: Frequency-tuned salient region detection, 2009."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.colour import LIGHTNESS_SCALE, NOTICEABLE_LAB_DISTANCE
from popout.features.maps import stretched
from popout.parameters import parameter
from popout.scene import Scene


@dataclass(frozen=True)
class FrequencyTuned(PlainDetector):
    """Distance of the blurred Lab image from its mean colour (Achanta et al. 2009)."""

    name = "ft"

    blur: int = parameter(2, "radius of the binomial blur, in pixels", low=0, high=50)

    def saliency(self, scene: Scene) -> FloatArray:
        lab = scene.lab()
        blurred = cv2.GaussianBlur(lab, (2 * self.blur + 1,) * 2, 0)
        levels = np.arange(256)[:, None] - cv2.mean(lab)[:3]
        squares = (levels / (LIGHTNESS_SCALE, 1, 1)).astype(np.float32) ** 2
        # Plane by plane and in place, since fresh memory costs more than the arithmetic.
        total = np.zeros(lab.shape[:2], np.float32)
        for plane, table in zip(cv2.split(blurred), squares.T, strict=True):
            total += cv2.LUT(plane, table.copy())
        return stretched(np.sqrt(total, out=total), NOTICEABLE_LAB_DISTANCE)
