"""The default refiner: the paper's model, with likelihoods that are local to each region."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import Bytes, Floats, Ints
from popout.features.edge_aware import smoothed_along
from popout.features.histograms import region_histograms
from popout.features.odds import gaussian, logit, sigmoid
from popout.kernel import kernel
from popout.parameters import parameter
from popout.refinement.appearance import BINS, Appearance, appearance
from popout.refinement.base import Refiner
from popout.refinement.cues import prior_cues, region_cues
from popout.refinement.initial_region import nearness
from popout.refinement.judge import shipped_judge
from popout.refinement.similarity import edge_weights, region_geodesics
from popout.scene import Scene

SHRINK = 2
FLAT = 1 / 255
# Undivided, the sigmoid of Eq. 5 saturates and the geodesic weight changes nothing.
SOFTNESS = 3.0
PRIOR_DOUBT = 1e-3
CHOSEN_REGION_LOG_ODDS = 2.0
BIN_FLOOR = 0.004
FAR_WEIGHT = 1e-4


@dataclass(frozen=True)
class Balance:
    """The weights of the terms of the posterior's log-odds, and the scales that they act on."""

    prior: float
    smoothed_prior: float
    region: float
    likelihood: float
    bias: float
    locality: float
    reach: float
    edge: float


FOR_WEAK_PRIOR = Balance(0, 0.1, 1.5, 0.5, 0, locality=0.3, reach=0.06, edge=100)
FOR_STRONG_PRIOR = Balance(1.2, 0.3, 0, 0.5, 0, locality=0.08, reach=0.015, edge=60)


def balance_at(trust: float) -> Balance:
    ends = zip(vars(FOR_WEAK_PRIOR).values(), vars(FOR_STRONG_PRIOR).values(), strict=True)
    return Balance(*(weak + trust * (strong - weak) for weak, strong in ends))


def softened_geodesics(look: Appearance) -> Floats:
    """Geodesics in which the usual step to a region's most similar neighbour is free."""
    weights, regions = edge_weights(look, SOFTNESS), look.regions
    smallest = np.ones(len(regions), np.float32)
    for end in (regions.first, regions.second):
        np.minimum.at(smallest, end, weights)
    return region_geodesics(look, np.maximum(weights - smallest.mean(), 0))


def log_likelihood_ratios(look: Appearance, membership: Floats, weights: Floats) -> Floats:
    """Eq. 8 to 13 as seen from each region: (regions, channels, bins) of log p(v|sal) / p(v|bg).

    `membership` is how far each pixel is in the initial region, and row i of `weights` how much
    every region counts for region i.
    """
    regions = look.regions
    inside = region_histograms(regions.labels, len(regions), look.sampled_bins, BINS, membership)
    outside = np.maximum(look.histograms * regions.areas[:, None, None] - inside, 0)

    def likelihood(counts: Floats) -> Floats:
        pooled = weights @ counts.reshape(len(regions), -1)
        totals = weights @ counts[:, 0].sum(axis=1, keepdims=True)
        return pooled / (totals + np.float32(1e-9)) + np.float32(BIN_FLOOR)

    return np.log(likelihood(inside) / likelihood(outside)).reshape(inside.shape)


@kernel
def _look_up(tables: Floats, labels: Ints, bins: Bytes) -> Floats:
    """Each pixel's sum over its features in its region's table."""
    sums = np.empty(bins.shape[:2], np.float32)
    for y in range(bins.shape[0]):
        for x in range(bins.shape[1]):
            region = np.uint32(labels[y // SHRINK, np.uint32(x) // np.uint32(SHRINK)])
            sums[y, x] = (
                tables[region, 0, bins[y, x, 0]]
                + tables[region, 1, bins[y, x, 1]]
                + tables[region, 2, bins[y, x, 2]]
                + tables[region, 3, bins[y, x, 3]]
            )
    return sums


@dataclass(frozen=True)
class LocalRefiner(Refiner):
    """Rescues weak priors and fits strong ones to the photo's edges."""

    geodesic_sigma: float = parameter(0.3, "reach of the geodesic weight", low=0.01, high=100)
    initial_region: str = parameter(
        "fitted",
        "fitted (from the prior and the photo), contrast, or hull (of interest points)",
        choices=("fitted", "contrast", "hull"),
    )

    def __call__(self, scene: Scene, prior: Floats) -> Floats:
        peak = prior.max()
        if peak - prior.min() < FLAT:
            return prior
        # The result peaks no higher than the prior, so a faint map stays faint.
        return peak * sigmoid(self._log_odds(scene, prior / peak))

    def _log_odds(self, scene: Scene, prior: Floats) -> Floats:
        """Eq. 1 in log-odds, with all but the prior itself smoothed along the photo's edges."""
        look = appearance(scene, self.regions, SHRINK)
        distances = softened_geodesics(look)
        trust, region_odds, membership = self._first_guess(scene, look, distances, prior)
        balance = balance_at(trust)

        tables = log_likelihood_ratios(look, membership, self._weights(look, distances, balance))
        tables *= balance.likelihood
        tables[:, self.channels :] = 0
        tables[:, 0] += balance.region * region_odds[:, None] + balance.bias
        prior_odds = logit(prior, PRIOR_DOUBT)
        evidence = _look_up(tables, look.regions.labels, look.bins)
        evidence += balance.smoothed_prior * prior_odds
        reach = balance.reach * prior.size**0.5
        return balance.prior * prior_odds + smoothed_along(
            evidence, scene.lab(), reach, balance.edge
        )

    def _first_guess(
        self, scene: Scene, look: Appearance, distances: Floats, prior: Floats
    ) -> tuple[float, Floats, Floats]:
        """Trust in the prior, each region's log-odds, and the soft initial region."""
        judge, cues, labels = shipped_judge(), prior_cues(prior), look.regions.labels
        trust = judge.trust(cues)
        if self.initial_region != "fitted":
            chosen = self.initial_regions(scene, look).astype(np.float32)
            return trust, (2 * chosen - 1) * CHOSEN_REGION_LOG_ODDS, chosen[labels]
        sampled = np.ascontiguousarray(prior[::SHRINK, ::SHRINK])
        if trust == 1:
            return trust, np.zeros(len(look.regions), np.float32), sampled
        odds = judge.region_log_odds(
            region_cues(look, distances, sampled, self.contrast_sigma), cues
        )
        return trust, odds, trust * sampled + (1 - trust) * sigmoid(odds)[labels]

    def _weights(self, look: Appearance, distances: Floats, balance: Balance) -> Floats:
        """Eq. 7, times nearness in the picture. A region with nothing near looks further."""
        if not self.geodesic:
            return np.ones_like(distances)
        geodesic = gaussian(distances**2, self.geodesic_sigma)
        return geodesic * nearness(look.regions, balance.locality) + np.float32(FAR_WEIGHT)
