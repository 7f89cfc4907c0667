"""What a pixel's colour, texture and region say for the subject, as log-odds."""

import numpy as np

from popout.arrays import Bytes, Floats, Ints
from popout.features.histograms import region_histograms
from popout.features.odds import logit
from popout.features.products import small_product
from popout.kernel import kernel
from popout.refinement.appearance import BINS, Appearance
from popout.refinement.initial_region import nearness

# Added to every bin, so that no single value is proof.
BIN_FLOOR = np.float32(0.002)
LOCALITY = 0.25
LEAST_CLOSENESS = np.float32(1e-4)
VOTE_DOUBT = 0.02
_TINY = np.float32(1e-12)


def _pooled_likelihood(counts: Floats, weights: Floats) -> Floats:
    """Eq. 8 or 9 as seen from each region, whose row of `weights` says what the others count."""
    pooled = small_product(weights, counts.reshape(len(counts), -1))
    totals = weights @ counts[:, 0].sum(axis=1, keepdims=True)
    return (pooled / (totals + _TINY) + BIN_FLOOR).reshape(counts.shape)


def region_evidence(
    look: Appearance, membership: Floats, geodesic: Floats
) -> tuple[Floats, Floats]:
    """Log-likelihood ratios by (region, channel, bin), and the log-odds of each region's vote.

    `membership` is how far each pixel of the regions is in the initial region, and `geodesic`
    holds the weights of Eq. 7. A vote is the initial region's share of the surface around.
    """
    regions = look.regions
    inside = region_histograms(regions.labels, len(regions), look.sampled_bins, BINS, membership)
    outside = np.maximum(look.histograms * regions.areas[:, None, None] - inside, 0)
    salient_areas = inside[:, 0].sum(axis=1)
    near = nearness(regions, LOCALITY)

    closeness = geodesic @ salient_areas / (salient_areas.sum() + _TINY)  # Eq. 10
    if_salient = _pooled_likelihood(inside, near * (closeness + LEAST_CLOSENESS))
    if_background = _pooled_likelihood(outside, near)
    surface = geodesic * near
    votes = surface @ salient_areas / (surface @ regions.areas)
    return np.log(if_salient / if_background), logit(votes, VOTE_DOUBT)


def pixel_evidence(look: Appearance, tables: Floats) -> Floats:
    """Each pixel's sum, over its four features, of its region's table."""
    columns = np.arange(look.bins.shape[1], dtype=np.uint32) // look.shrink
    sums = np.empty(look.bins.shape[:2], np.float32)
    _look_up(tables, look.regions.labels, look.bins, look.shrink, columns, sums)
    return sums


@kernel
def _look_up(
    tables: Floats, labels: Ints, bins: Bytes, shrink: int, columns: np.ndarray, sums: Floats
) -> None:
    for y in range(bins.shape[0]):
        row = labels[y // shrink]
        for x in range(bins.shape[1]):
            region = np.uint32(row[columns[x]])
            sums[y, x] = (
                tables[region, 0, bins[y, x, 0]]
                + tables[region, 1, bins[y, x, 1]]
                + tables[region, 2, bins[y, x, 2]]
                + tables[region, 3, bins[y, x, 3]]
            )
