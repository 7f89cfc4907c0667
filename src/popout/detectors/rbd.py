"""Zhu, Liang, Wei and Sun: Saliency optimization from robust background detection, 2014.

Departures: contrast reaches further and the background pulls harder, unless the preset is `paper`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from popout.arrays import FloatArray
from popout.detectors.base import SuperpixelDetector
from popout.features.colour import NOTICEABLE_LAB_DISTANCE
from popout.features.elements import Elements
from popout.features.geodesic import boundary_connectivity
from popout.features.maps import stretched
from popout.features.odds import gaussian
from popout.parameters import Value, parameter
from popout.scene import Scene

CONNECTIVITY_SIGMA = 1.0
LEAST_SMOOTHNESS = 0.1


@dataclass(frozen=True)
class RobustBackground(SuperpixelDetector):
    """Contrast to the surfaces that are well connected to the frame (Zhu et al. 2014)."""

    name = "rbd"
    paper: ClassVar[Mapping[str, Value]] = {"reach": 0.25, "background_pull": 1.0}

    reach: float = parameter(0.4, "deviation of the spatial weight", low=0.01, high=100)
    colour_sigma: float = parameter(10.0, "deviation of the colour weights", low=1, high=1000)
    background_pull: float = parameter(3.0, "weight of the background term", low=0.1, high=100)

    def saliency(self, scene: Scene) -> FloatArray:
        elements = self.elements(scene)
        background = self.background_probability(elements)
        near = gaussian(elements.squared_spacings, self.reach)
        contrast = (elements.colour_distances * near) @ background
        foreground = stretched(contrast, NOTICEABLE_LAB_DISTANCE)
        return elements.as_map(stretched(self._optimised(elements, foreground, background)))

    def background_probability(self, elements: Elements) -> FloatArray:
        """High on the surfaces that lie along much of the frame, for their size."""
        # Links along the frame join a background that the subject cuts in two.
        links = elements.adjacent | np.outer(elements.on_frame, elements.on_frame)
        geodesics = elements.geodesics(links)
        joined = gaussian(geodesics**2, self.colour_sigma)
        connectivity = boundary_connectivity(joined, elements.on_frame)
        return 1 - gaussian(connectivity**2, CONNECTIVITY_SIGMA)

    def _optimised(
        self, elements: Elements, foreground: FloatArray, background: FloatArray
    ) -> FloatArray:
        """Least squares that pull regions to 1, to 0, and towards their similar neighbours."""
        alike = gaussian(elements.colour_distances**2, self.colour_sigma)
        smoothness = (alike + LEAST_SMOOTHNESS) * elements.adjacent
        pulls = foreground + self.background_pull * background + smoothness.sum(axis=1)
        return np.linalg.solve(np.diag(pulls) - smoothness, foreground).astype(np.float32)
