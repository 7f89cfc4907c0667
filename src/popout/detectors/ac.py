"""Achanta, Estrada, Wils and Süsstrunk: Salient region detection and segmentation, 2008.

Only the saliency map, without the paper's segmentation. The inner region is one pixel.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.colour import NOTICEABLE_LAB_DISTANCE, lab_units
from popout.features.maps import stretched
from popout.parameters import parameter
from popout.scene import Scene


def _surround_distance(lab: FloatArray, width: int) -> FloatArray:
    """From each pixel to the mean of the square around it, as far as that is in the picture."""
    inside = np.ones(lab.shape[:2], np.float32)
    sums, shares = (
        cv2.blur(values, (width, width), borderType=cv2.BORDER_CONSTANT) for values in (lab, inside)
    )
    differences = lab - sums / shares[..., None]
    return np.sqrt(np.einsum("yxc,yxc->yx", differences, differences))


@dataclass(frozen=True)
class SurroundContrast(PlainDetector):
    """Lab distance of a pixel from its surround, at several scales (Achanta et al. 2008)."""

    name = "ac"

    scales: int = parameter(3, "surrounds: 1/2 of the shorter side, 1/4, and so on", low=1, high=8)

    def saliency(self, scene: Scene) -> FloatArray:
        lab = lab_units(scene.lab())
        widths = [min(scene.size) >> scale | 1 for scale in range(1, self.scales + 1)]
        contrasts = [_surround_distance(lab, width) for width in widths]
        return stretched(np.mean(contrasts, axis=0), NOTICEABLE_LAB_DISTANCE)
