"""The default refiner: the paper's model, with likelihoods that are local to each region."""

from dataclasses import astuple, dataclass

import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.edge_aware import smoothed_along
from popout.features.histograms import region_histograms
from popout.features.linear_algebra import small_product
from popout.features.odds import gaussian, logit, sigmoid
from popout.kernel import kernel
from popout.parameters import parameter
from popout.refinement.appearance import BINS, Appearance, region_appearance
from popout.refinement.base import Refiner
from popout.refinement.initial_region import spatial_weights
from popout.refinement.prior_model import prior_cues, region_cues, shipped_prior_model
from popout.refinement.similarity import softened_geodesics
from popout.scene import Scene

# Added to every bin, so that no single value is proof.
BIN_FLOOR = np.float32(0.002)
LOCALITY = 0.25
LEAST_CLOSENESS = np.float32(1e-4)
VOTE_EPSILON = 0.02
_TINY = np.float32(1e-12)
SHRINK = 2
FLAT = 1 / 255
PRIOR_EPSILON = 1e-3
CHOSEN_REGION_LOG_ODDS = 2.0
EDGE = 65


def _pooled_likelihood(counts: FloatArray, weights: FloatArray) -> FloatArray:
    """Eq. 8 or 9 as seen from each region, whose row of `weights` says what the others count."""
    pooled = small_product(weights, counts.reshape(len(counts), -1))
    totals = weights @ counts[:, 0].sum(axis=1, keepdims=True)
    return (pooled / (totals + _TINY) + BIN_FLOOR).reshape(counts.shape)


def region_evidence(
    appearance: Appearance, membership: FloatArray, geodesic: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Log-likelihood ratios by (region, channel, bin), and the log-odds of each region's vote.

    `membership` is how far each pixel of the regions is in the initial region, and `geodesic`
    holds the weights of Eq. 7. A vote is the initial region's share of the surface around.
    """
    regions = appearance.regions
    inside = region_histograms(
        regions.labels, len(regions), appearance.sampled_bins, BINS, membership
    )
    outside = np.maximum(appearance.histograms * regions.areas[:, None, None] - inside, 0)
    salient_areas = inside[:, 0].sum(axis=1)
    near = spatial_weights(regions, LOCALITY)

    closeness = geodesic @ salient_areas / (salient_areas.sum() + _TINY)  # Eq. 10
    if_salient = _pooled_likelihood(inside, near * (closeness + LEAST_CLOSENESS))
    if_background = _pooled_likelihood(outside, near)
    surface = geodesic * near
    votes = surface @ salient_areas / (surface @ regions.areas)
    return np.log(if_salient / if_background), logit(votes, VOTE_EPSILON)


def pixel_evidence(appearance: Appearance, tables: FloatArray) -> FloatArray:
    """Each pixel's sum, over its four features, of its region's table."""
    columns = np.arange(appearance.bins.shape[1], dtype=np.uint32) // appearance.shrink
    sums = np.empty(appearance.bins.shape[:2], np.float32)
    _look_up(tables, appearance.regions.labels, appearance.bins, appearance.shrink, columns, sums)
    return sums


@kernel
def _look_up(
    tables: FloatArray,
    labels: IntArray,
    bins: UInt8Array,
    shrink: int,
    columns: np.ndarray,
    sums: FloatArray,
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


@dataclass(frozen=True)
class TermWeights:
    """The weights of the terms of the posterior's log-odds, and how far they are smoothed."""

    prior: float
    smoothed_prior: float
    first_guess: float
    likelihood: float
    vote: float
    reach: float


WEAK = TermWeights(prior=0, smoothed_prior=0, first_guess=1.2, likelihood=1, vote=0.3, reach=0.1)
STRONG = TermWeights(
    prior=1, smoothed_prior=0.3, first_guess=0, likelihood=0.6, vote=0.8, reach=0.03
)


def term_weights(trust: float) -> TermWeights:
    ends = zip(astuple(WEAK), astuple(STRONG), strict=True)
    return TermWeights(*(weak + trust * (strong - weak) for weak, strong in ends))


@dataclass(frozen=True)
class LocalRefiner(Refiner):
    """Rescues weak priors and fits strong ones to the photo's edges."""

    initial_region: str = parameter(
        "fitted",
        "fitted (from the prior and the photo), contrast, or hull (of interest points)",
        choices=("fitted", "contrast", "hull"),
    )

    def __call__(self, scene: Scene, prior: FloatArray) -> FloatArray:
        peak = prior.max()
        if peak - prior.min() < FLAT:
            return prior
        # The result peaks no higher than the prior, so a faint map stays faint.
        return peak * sigmoid(self._log_odds(scene, prior / peak))

    def _log_odds(self, scene: Scene, prior: FloatArray) -> FloatArray:
        """Eq. 1 in log-odds, with all but the prior itself smoothed along the photo's edges."""
        cues = prior_cues(prior)
        trust = shipped_prior_model().trust(cues)
        weights = term_weights(trust)
        # A trusted prior draws the outline itself, and gains nothing from finer regions.
        appearance = region_appearance(
            scene, self.regions // 2 if trust == 1 else self.regions, SHRINK
        )
        distances = softened_geodesics(appearance)

        membership = np.ascontiguousarray(prior[::SHRINK, ::SHRINK])
        guess = np.zeros(len(appearance.regions), np.float32)
        if self.initial_region != "fitted":
            chosen = self.initial_regions(scene, appearance).astype(np.float32)
            guess, membership = (
                (2 * chosen - 1) * CHOSEN_REGION_LOG_ODDS,
                chosen[appearance.regions.labels],
            )
        elif trust < 1:
            by_region = region_cues(appearance, distances, membership, self.contrast_sigma)
            guess = shipped_prior_model().region_log_odds(by_region, cues)
            membership = (
                trust * membership + (1 - trust) * sigmoid(guess)[appearance.regions.labels]
            )

        prior_odds = logit(prior, PRIOR_EPSILON)
        evidence = self._evidence(appearance, distances, membership, guess, weights)
        evidence += weights.smoothed_prior * prior_odds
        reach = weights.reach * prior.size**0.5
        return weights.prior * prior_odds + smoothed_along(evidence, scene.lab(), reach, EDGE)

    def _evidence(
        self,
        appearance: Appearance,
        distances: FloatArray,
        membership: FloatArray,
        guess: FloatArray,
        weights: TermWeights,
    ) -> FloatArray:
        if not self.geodesic:
            distances = np.zeros_like(distances)
        geodesic = gaussian(distances**2, self.geodesic_sigma)  # Eq. 7
        ratios, votes = region_evidence(appearance, membership, geodesic)
        tables = weights.likelihood * ratios
        tables[:, self.channels :] = 0
        tables[:, 0] += (weights.vote * votes + weights.first_guess * guess)[:, None]
        return pixel_evidence(appearance, tables)
