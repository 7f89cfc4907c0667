"""Kim, Han, Tai and Kim: Salient region detection via high-dimensional color transform, 2014.

Departures: the forest is small and fitted on DUTS-TR (training/hdct.py); its descriptors have a
plain histogram of gradients for HOG, and two colour distances to the frame instead of the singular
value feature; the trimap comes from two thresholds on the forest's map, not from multi-level Otsu
thresholds in tiles; and the least squares have a ridge.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray, UInt8Array
from popout.detectors.base import SuperpixelDetector
from popout.features.colour import NOTICEABLE_LAB_DISTANCE
from popout.features.descriptors import colour_spaces, gradients, region_descriptors
from popout.features.forest import Forest
from popout.features.histograms import region_vectors
from popout.features.maps import stretched
from popout.io.fitted import fitted_arrays
from popout.parameters import parameter
from popout.scene import Scene

SHIPPED = Path(__file__).with_suffix(".npz")
GAMMAS = (0.5, 1.0, 1.5, 2.0)
RIDGE = 0.01
SPATIAL_FALL = 0.5


def colour_transform(labels: IntArray, rgb: UInt8Array) -> FloatArray:
    """For each region, 11 colour and gradient coefficients under each of the gammas."""
    colours = region_vectors(labels, colour_spaces(rgb)) / 255
    coefficients = np.hstack([colours, region_vectors(labels, gradients(rgb)[0])])
    return np.hstack([coefficients**gamma for gamma in GAMMAS])


def colour_saliency(
    transform: FloatArray, foreground: BoolArray, background: BoolArray
) -> FloatArray:
    """The linear combination of coefficients that best separates the trimap's two sides."""
    known = foreground | background
    rows = transform[known].astype(np.float64)
    normal = rows.T @ rows + RIDGE * np.eye(rows.shape[1])
    weights = np.linalg.solve(normal, rows.T @ foreground[known])
    return (transform @ weights).clip(0, 1).astype(np.float32)


def spatial_saliency(
    squared_spacings: FloatArray, foreground: BoolArray, background: BoolArray
) -> FloatArray:
    """High where the trimap's foreground is nearer than its background."""
    to_foreground, to_background = (
        np.sqrt(squared_spacings[:, side].min(axis=1)) for side in (foreground, background)
    )
    return np.exp(-SPATIAL_FALL * to_foreground / np.maximum(to_background, 0.01))


@dataclass(frozen=True)
class ColourTransform(SuperpixelDetector):
    """The mix of many colour channels that best fits a learned trimap (Kim et al. 2014)."""

    name = "hdct"

    foreground_above: float = parameter(0.55, "the trimap's upper threshold", low=0.5, high=1)
    background_below: float = parameter(0.4, "the trimap's lower threshold", low=0, high=0.5)

    def saliency(self, scene: Scene) -> FloatArray:
        elements = self.elements(scene)
        rgb = elements.resized(scene.rgb)
        forest = Forest(**fitted_arrays(SHIPPED))
        initial = stretched(forest(region_descriptors(elements, rgb)))
        # By position alone, the forest would find a subject in a flat photo too.
        if not initial.any() or elements.colour_distances.max() < NOTICEABLE_LAB_DISTANCE:
            return elements.as_map(np.zeros_like(initial))
        trimap = (initial >= self.foreground_above, initial <= self.background_below)
        by_colour = colour_saliency(colour_transform(elements.regions.labels, rgb), *trimap)
        by_place = spatial_saliency(elements.squared_spacings, *trimap)
        return elements.as_map(stretched(np.exp(by_colour) + np.exp(by_place)))
