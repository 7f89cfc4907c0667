"""The default refiner's likelihoods, which are pooled anew for each region from those near it."""

import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.histograms import region_histograms
from popout.features.linear_algebra import small_product
from popout.kernel import kernel
from popout.refinement.appearance import BINS, Appearance
from popout.refinement.initial_region import spatial_weights

# Added to every bin, so that no single value is proof.
BIN_FLOOR = np.float32(0.002)
LOCALITY = 0.25
LEAST_CLOSENESS = np.float32(1e-4)
_TINY = np.float32(1e-12)


def _pooled_likelihood(counts: FloatArray, weights: FloatArray) -> FloatArray:
    """Eq. 8 or 9 as seen from each region, whose row of `weights` says what the others count."""
    pooled = np.stack([small_product(weights, each) for each in counts.swapaxes(0, 1)], axis=1)
    totals = weights @ counts[:, 0].sum(axis=1)
    return pooled / (totals[:, None, None] + _TINY) + BIN_FLOOR


def likelihood_ratios(
    appearance: Appearance, membership: FloatArray, joined: FloatArray
) -> tuple[FloatArray, float]:
    """Their logs by (region, channel, bin), and how well they tell subject from background.

    `membership` is how far each pixel of the regions is in the initial region, and `joined`
    holds the weights of Eq. 7.
    """
    regions = appearance.regions
    inside = region_histograms(regions.labels, len(regions), appearance.bins, BINS, membership)
    outside = np.maximum(appearance.histograms * regions.areas[:, None, None] - inside, 0)
    salient_areas = inside[:, 0].sum(axis=1)
    salient_area = salient_areas.sum() + _TINY
    near = spatial_weights(regions, LOCALITY)
    closeness = joined @ salient_areas / salient_area  # Eq. 10
    if_salient = _pooled_likelihood(inside, near * (closeness + LEAST_CLOSENESS))
    ratios = np.log(if_salient / _pooled_likelihood(outside, near))
    return ratios, float((ratios * inside).sum() / salient_area)


def pixel_evidence(appearance: Appearance, tables: FloatArray) -> FloatArray:
    """Each pixel's sum, over its four features, of its region's table."""
    labels = appearance.regions.labels
    sums = np.empty(labels.shape, np.float32)
    _look_up(tables, labels.ravel(), appearance.bins.reshape(labels.size, -1), sums.ravel())
    return sums


@kernel
def _look_up(tables: FloatArray, labels: IntArray, bins: UInt8Array, sums: FloatArray) -> None:
    for pixel in range(len(labels)):
        region = np.uint32(labels[pixel])
        sums[pixel] = (
            tables[region, 0, bins[pixel, 0]]
            + tables[region, 1, bins[pixel, 1]]
            + tables[region, 2, bins[pixel, 2]]
            + tables[region, 3, bins[pixel, 3]]
        )
