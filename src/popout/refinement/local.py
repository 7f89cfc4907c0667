"""The default refiner: the paper's model, with likelihoods that are local to each region."""

from dataclasses import astuple, dataclass

import numpy as np

from popout.arrays import Floats
from popout.features.edge_aware import smoothed_along
from popout.features.odds import gaussian, logit, sigmoid
from popout.parameters import parameter
from popout.refinement.appearance import Appearance, appearance
from popout.refinement.base import Refiner
from popout.refinement.cues import prior_cues, region_cues
from popout.refinement.evidence import pixel_evidence, region_evidence
from popout.refinement.judge import shipped_judge
from popout.refinement.similarity import softened_geodesics
from popout.scene import Scene

SHRINK = 2
FLAT = 1 / 255
PRIOR_DOUBT = 1e-3
CHOSEN_REGION_LOG_ODDS = 2.0
EDGE = 65


@dataclass(frozen=True)
class Balance:
    """The weights of the terms of the posterior's log-odds, and how far they are smoothed."""

    prior: float
    smoothed_prior: float
    first_guess: float
    likelihood: float
    vote: float
    reach: float


WEAK = Balance(prior=0, smoothed_prior=0, first_guess=1.2, likelihood=1, vote=0.3, reach=0.1)
STRONG = Balance(prior=1, smoothed_prior=0.3, first_guess=0, likelihood=0.6, vote=0.8, reach=0.03)


def balance_at(trust: float) -> Balance:
    ends = zip(astuple(WEAK), astuple(STRONG), strict=True)
    return Balance(*(weak + trust * (strong - weak) for weak, strong in ends))


@dataclass(frozen=True)
class LocalRefiner(Refiner):
    """Rescues weak priors and fits strong ones to the photo's edges."""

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
        cues = prior_cues(prior)
        trust = shipped_judge().trust(cues)
        balance = balance_at(trust)
        # A trusted prior draws the outline itself, and gains nothing from finer regions.
        look = appearance(scene, self.regions // 2 if trust == 1 else self.regions, SHRINK)
        distances = softened_geodesics(look)

        membership = np.ascontiguousarray(prior[::SHRINK, ::SHRINK])
        guess = np.zeros(len(look.regions), np.float32)
        if self.initial_region != "fitted":
            chosen = self.initial_regions(scene, look).astype(np.float32)
            guess, membership = (
                (2 * chosen - 1) * CHOSEN_REGION_LOG_ODDS,
                chosen[look.regions.labels],
            )
        elif trust < 1:
            by_region = region_cues(look, distances, membership, self.contrast_sigma)
            guess = shipped_judge().region_log_odds(by_region, cues)
            membership = trust * membership + (1 - trust) * sigmoid(guess)[look.regions.labels]

        prior_odds = logit(prior, PRIOR_DOUBT)
        evidence = self._evidence(look, distances, membership, guess, balance)
        evidence += balance.smoothed_prior * prior_odds
        reach = balance.reach * prior.size**0.5
        return balance.prior * prior_odds + smoothed_along(evidence, scene.lab(), reach, EDGE)

    def _evidence(
        self,
        look: Appearance,
        distances: Floats,
        membership: Floats,
        guess: Floats,
        balance: Balance,
    ) -> Floats:
        if not self.geodesic:
            distances = np.zeros_like(distances)
        geodesic = gaussian(distances**2, self.geodesic_sigma)  # Eq. 7
        ratios, votes = region_evidence(look, membership, geodesic)
        tables = balance.likelihood * ratios
        tables[:, self.channels :] = 0
        tables[:, 0] += (balance.vote * votes + balance.first_guess * guess)[:, None]
        return pixel_evidence(look, tables)
