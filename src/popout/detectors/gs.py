"""Wei, Wen, Zhu and Sun: Geodesic saliency using background priors, 2012.

This is the version on superpixels, which some papers call SP. Departure: the usual step is
subtracted from every edge, where the paper only zeroes the edges below it.
"""

from dataclasses import dataclass

import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import SuperpixelDetector
from popout.features.colour import NOTICEABLE_LAB_DISTANCE
from popout.features.elements import Elements
from popout.features.maps import stretched
from popout.parameters import parameter
from popout.scene import Scene

POSITION_WEIGHT = 3
SIMILAR_SHARE = 0.2


def usual_step(elements: Elements) -> float:
    """The mean distance to a region's most similar neighbour.

    Unless that much is free, grain adds up over a long way through the background.
    """
    steps = elements.colour_distances
    return float(steps.min(axis=1, where=elements.adjacent, initial=steps.max()).mean())


def frame_saliency(elements: Elements) -> FloatArray:
    """How unlike each region on the frame is to the most similar others there.

    It is the cost of leaving the picture through that region, so a cropped subject survives.
    """
    frame = np.ix_(elements.on_frame, elements.on_frame)
    spacings = np.sqrt(elements.squared_spacings[frame])
    unlike = elements.colour_distances[frame] / (1 + POSITION_WEIGHT * spacings)
    return np.sort(unlike, axis=1)[:, : 1 + round(SIMILAR_SHARE * len(unlike))].mean(axis=1)


@dataclass(frozen=True)
class GeodesicSaliency(SuperpixelDetector):
    """The least colour change on a path to the photo's frame (Wei et al. 2012)."""

    name = "gs"

    frame_cost: float = parameter(
        1.0, "weight of the frame's own saliency; 0 calls all of it background", low=0, high=100
    )

    def saliency(self, scene: Scene) -> FloatArray:
        elements = self.elements(scene)
        to_frame = elements.geodesics(elements.adjacent, usual_step(elements))[:, elements.on_frame]
        lengths = (to_frame + self.frame_cost * frame_saliency(elements)).min(axis=1)
        return elements.as_map(stretched(lengths, NOTICEABLE_LAB_DISTANCE))
