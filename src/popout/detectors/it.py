"""Itti, Koch and Niebur: A model of saliency-based visual attention for rapid scene analysis, 1998.

Only the saliency map, without the winner-take-all network that scans it. Departures: every photo
is treated as 640 pixels long, and colour is taken at scale 2, the finest that the model reads.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.colour import intensity_and_opponents
from popout.features.maps import resized, stretched, with_long_side
from popout.features.texture import ITTI_ORIENTATIONS, gabor_energies, pyramid
from popout.scene import Scene

# Level 0 here is the paper's scale 2.
SIDE = 160
CENTRES = (0, 1, 2)
SURROUND_STEPS = (3, 4)
MAP_LEVEL = 2
LEAST_PEAK = 0.1
FAINT = 1e-3


def normalised(feature: FloatArray) -> FloatArray:
    """The operator N, which promotes a map with one strong peak over a map with many."""
    feature = stretched(feature, FAINT)
    tops = (feature == cv2.dilate(feature, np.ones((3, 3)))) & (feature > LEAST_PEAK)
    others = np.sort(feature[tops])[:-1]
    return feature * (1 - others.mean()) ** 2 if len(others) else feature


def centre_surround(levels: list[FloatArray]) -> FloatArray:
    """For each channel, the sum of the normalised differences between fine and coarse levels."""
    rows, columns, channels = levels[MAP_LEVEL].shape
    total = np.zeros((channels, rows, columns), np.float32)
    for centre in CENTRES:
        height, width = levels[centre].shape[:2]
        for step in SURROUND_STEPS:
            difference = np.abs(levels[centre] - resized(levels[centre + step], (width, height)))
            for channel, feature in enumerate(difference.transpose(2, 0, 1)):
                total[channel] += resized(normalised(feature), (columns, rows))
    return total


@dataclass(frozen=True)
class IttiKoch(PlainDetector):
    """Centre-surround contrast of intensity, colour and orientation (Itti et al. 1998)."""

    name = "it"

    def saliency(self, scene: Scene) -> FloatArray:
        channels = intensity_and_opponents(with_long_side(scene.rgb, SIDE))
        levels = [
            np.dstack([level, gabor_energies(level[..., 0].copy(), ITTI_ORIENTATIONS)])
            for level in pyramid(channels, max(CENTRES) + max(SURROUND_STEPS) + 1)
        ]
        intensity, red_green, blue_yellow, *angles = centre_surround(levels)
        orientation = np.sum([normalised(one) for one in angles], axis=0)
        conspicuities = (intensity, red_green + blue_yellow, orientation)
        return stretched(np.sum([normalised(one) for one in conspicuities], axis=0))
