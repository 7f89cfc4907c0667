"""Perazzi, Krähenbühl, Pritch and Hornung: Saliency filters, 2012.

Departures: the sums over elements are exact, not filtered on a lattice; elements are plain SLIC
regions; the upsampling is wider, and gives a pixel its palette colour and its element's position;
and distribution is relative to an even spread, since stretching it magnifies noise where all
colours are alike.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detectors.base import SuperpixelDetector, superpixel_count
from popout.features.elements import Elements
from popout.features.maps import stretched
from popout.features.odds import gaussian
from popout.features.pairwise import gaussian_shares, spatial_variances, squared_distances
from popout.features.palette import palette
from popout.parameters import parameter
from popout.scene import Scene

# The spatial variance of a colour that covers the picture.
EVEN_SPREAD = 1 / 6
UPSAMPLING_REACH = 0.08
UPSAMPLING_COLOUR_SIGMA = 20.0
FAINTEST_MEAN = 1e-3


def upsampled(values: FloatArray, elements: Elements, rgb: UInt8Array) -> FloatArray:
    """For each pixel, the mean of the elements' values, weighted by nearness and likeness."""
    colours = palette(rgb)
    near = gaussian(elements.squared_spacings, UPSAMPLING_REACH)
    alike = gaussian(squared_distances(elements.colours, colours.colours), UPSAMPLING_COLOUR_SIGMA)
    table = (near * values) @ alike / (near @ alike)
    labels = cv2.resize(elements.regions.labels, rgb.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return table.take(labels * table.shape[1] + colours.indices)


@dataclass(frozen=True)
class SaliencyFilters(SuperpixelDetector):
    """Superpixels whose colour is both unique and compactly placed (Perazzi et al. 2012)."""

    name = "sf"

    superpixels: int = superpixel_count(400)
    reach: float = parameter(0.25, "deviation of the spatial weight", low=0.01, high=100)
    colour_sigma: float = parameter(20.0, "deviation of the colour weight", low=1, high=1000)
    emphasis: float = parameter(6.0, "k, the weight of distribution", low=0, high=30)
    least_mean: float = parameter(0.1, "a map with a lower mean is brightened", low=0, high=1)

    def saliency(self, scene: Scene) -> FloatArray:
        elements = self.elements(scene)
        squares = elements.colour_distances**2
        uniqueness = (squares * gaussian_shares(elements.squared_spacings, self.reach)).sum(axis=1)
        alike = gaussian(squares, self.colour_sigma)
        distribution = spatial_variances(alike, elements.regions.centres) / EVEN_SPREAD
        values = stretched(uniqueness) * np.exp(-self.emphasis * distribution)
        saliency = stretched(upsampled(values, elements, scene.rgb))
        # One extreme element would otherwise leave the rest of the subject dark.
        gain = max(1.0, self.least_mean / max(float(saliency.mean()), FAINTEST_MEAN))
        return np.minimum(saliency * gain, 1)
