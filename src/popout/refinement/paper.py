"""The refiner of the paper, equation by equation."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import resized
from popout.kernel import kernel
from popout.parameters import parameter
from popout.refinement.appearance import Appearance, region_appearance
from popout.refinement.base import Refiner, region_count
from popout.refinement.initial_region import contrast, inside_hull
from popout.refinement.similarity import edge_weights, region_geodesics
from popout.scene import Scene

_LANES = 16
# Mixture weights below this would make products denormal, which is slow, and add nothing.
_NEGLIGIBLE_WEIGHT = 1e-20


def mixture_weights(distances_to_salient: FloatArray, sigma: float) -> FloatArray:
    """Eq. 7, 10 and 11: each row's mean geodesic weight to the salient regions, summing to 1."""
    squared = distances_to_salient.astype(np.float64) ** 2
    # The shift cancels in the quotient, and keeps its denominator from underflowing.
    weights = np.exp((squared.min() - squared) / (2 * sigma**2)).mean(axis=1)
    return (weights / weights.sum()).astype(np.float32)


def likelihood(bins: UInt8Array, histograms: FloatArray, weights: FloatArray) -> FloatArray:
    """Eq. 8 and 12, or 9 and 13: a mixture over regions of the products of their histograms."""
    count, channels, length = histograms.shape
    table = np.ones((bins.shape[2], length, -(-count // _LANES) * _LANES), np.float32)
    table[:channels, :, :count] = histograms.transpose(1, 2, 0)
    table[0, :, :count] *= weights * (weights > _NEGLIGIBLE_WEIGHT)
    table[0, :, count:] = 0
    return _mixture(bins.reshape(-1, bins.shape[2]), table).reshape(bins.shape[:2])


@kernel
def _mixture(bins: UInt8Array, table: FloatArray) -> FloatArray:
    totals = np.empty(len(bins), np.float32)
    for pixel in range(len(bins)):
        lightness, a, b, pattern = bins[pixel, 0], bins[pixel, 1], bins[pixel, 2], bins[pixel, 3]
        total = np.float32(0)
        for region in range(table.shape[2]):
            colour = table[0, lightness, region] * table[1, a, region] * table[2, b, region]
            total += colour * table[3, pattern, region]
        totals[pixel] = total
    return totals


def posterior(prior: FloatArray, if_salient: FloatArray, if_background: FloatArray) -> FloatArray:
    """Eq. 1. Where it is 0/0 the pixel says nothing, and the prior stands."""
    salient = prior * if_salient
    evidence = salient + (1 - prior) * if_background
    return np.divide(salient, evidence, out=prior.copy(), where=evidence > 0)


@dataclass(frozen=True)
class PaperRefiner(Refiner):
    """Eq. 1 to 13 as printed."""

    regions: int = region_count(200)
    initial_region: str = parameter(
        "contrast", "contrast, or hull (of interest points)", choices=("contrast", "hull")
    )
    contrast_sigma: float = parameter(0.25, "reach of region contrast", low=0.01, high=100)
    contrast_threshold: float = parameter(
        0.75, "least contrast, when that picks the initial region", low=0, high=1
    )

    def __call__(self, scene: Scene, prior: FloatArray) -> FloatArray:
        prior = resized(prior, scene.size)
        appearance = region_appearance(scene, self.regions, 1)
        salient = self._initial_regions(scene, appearance)
        if salient.all() or not salient.any():
            return prior
        distances = self._distances(appearance)[:, salient]

        def likelihood_in(members: BoolArray) -> FloatArray:
            weights = mixture_weights(distances[members], self.geodesic_sigma)
            return likelihood(
                appearance.bins, appearance.histograms[members, : self.channels], weights
            )

        return posterior(prior, likelihood_in(salient), likelihood_in(~salient))

    def _initial_regions(self, scene: Scene, appearance: Appearance) -> BoolArray:
        """Eq. 3, or the convex hull that it replaced."""
        if self.initial_region == "hull":
            return inside_hull(scene.lab(), appearance.regions)
        return contrast(appearance, self.contrast_sigma) > self.contrast_threshold

    def _distances(self, appearance: Appearance) -> FloatArray:
        if self.geodesic:
            return region_geodesics(appearance.regions, edge_weights(appearance))
        return np.zeros((len(appearance.regions),) * 2, np.float32)
