"""Cheng, Zhang, Mitra, Huang and Hu: Global contrast based salient region detection, 2011.

Departure: a rare colour joins the frequent one that is nearest in Lab, not in RGB.
"""

from dataclasses import dataclass

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.features.palette import palette
from popout.parameters import parameter
from popout.scene import Scene


@dataclass(frozen=True)
class HistogramContrast(PlainDetector):
    """Mean Lab distance of a pixel's colour from all others (Cheng et al. 2011)."""

    name = "hc"

    smoothing: float = parameter(0.25, "share of the colours averaged with each", low=0, high=1)

    def saliency(self, scene: Scene) -> FloatArray:
        colours = palette(scene.rgb)
        contrast = colours.distances @ colours.shares
        return colours.as_map(stretched(colours.smoothed(contrast, self.smoothing)))
