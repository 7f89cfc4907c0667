"""Shen and Wu: A unified approach to salient object detection via low rank matrix recovery, 2012.

The feature transform and the colour prior are fitted on DUTS-TR (training/lr.py). Departures:
segments are SLIC regions, not those of mean shift; first derivatives on a Gaussian pyramid stand
for the steerable pyramid; and there is no face prior.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.detectors.base import SuperpixelDetector
from popout.features.colour import grey_bytes, hue_and_saturation
from popout.features.elements import Elements
from popout.features.histograms import region_vectors
from popout.features.linear_algebra import sparse_part
from popout.features.maps import stretched
from popout.features.odds import gaussian
from popout.features.texture import gabor_energies, pyramid, steered_slopes
from popout.io.fitted import fitted_arrays
from popout.parameters import parameter
from popout.scene import Scene

SHIPPED = Path(__file__).with_suffix(".npz")
LEVELS = 3
STEERED_ORIENTATIONS = 4
GABOR_ORIENTATIONS = 12
CHROMA_BINS = 16


def region_features(elements: Elements, rgb: UInt8Array) -> FloatArray:
    """A column of 53 colour and texture features for each region, less their means over all."""
    maps: list[UInt8Array | FloatArray] = [rgb, hue_and_saturation(rgb)]
    for grey in pyramid(grey_bytes(rgb).astype(np.float32), LEVELS):
        maps.append(elements.resized(steered_slopes(grey, STEERED_ORIENTATIONS)))
        maps.append(elements.resized(gabor_energies(grey, GABOR_ORIENTATIONS)))
    features = np.hstack([region_vectors(elements.regions.labels, one) for one in maps]) / 255
    return (features - features.mean(axis=0)).T


def chroma_bins(elements: Elements, rgb: UInt8Array) -> IntArray:
    """Each region's cell in the plane of normalised red and green."""
    colours = region_vectors(elements.regions.labels, rgb) + 1
    red, green, _ = (CHROMA_BINS * colours.T / colours.sum(axis=1)).astype(np.int32)
    return red * CHROMA_BINS + green


@dataclass(frozen=True)
class LowRank(SuperpixelDetector):
    """What a low-rank model of the regions' features cannot explain (Shen and Wu 2012)."""

    name = "lr"

    sparsity: float = parameter(0.04, "lambda, the cost of the sparse part", low=0.001, high=10)
    spread: float = parameter(0.3, "deviation of the location prior", low=0.05, high=100)

    def saliency(self, scene: Scene) -> FloatArray:
        elements, fitted = self.elements(scene), fitted_arrays(SHIPPED)
        rgb = elements.resized(scene.rgb)
        location = gaussian(np.square(elements.regions.centres - 0.5).sum(axis=1), self.spread)
        prior = location * fitted["colour_prior"][chroma_bins(elements, rgb)]
        features = fitted["transform"] @ region_features(elements, rgb)
        sparse = sparse_part(features * prior, self.sparsity)
        return elements.as_map(stretched(np.abs(sparse).sum(axis=0), 1e-4))
