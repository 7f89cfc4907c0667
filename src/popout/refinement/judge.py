"""Two small fitted models: how far to trust a prior, and where the subject is if not."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import Floats
from popout.features.odds import sigmoid
from popout.features.products import small_product
from popout.io.fitted import fitted_arrays
from popout.refinement.cues import DECISIVENESS_CUES

SHIPPED = Path(__file__).with_suffix(".npz")
# Trust is exactly 1 before the sigmoid gets there, so that good priors skip the region model.
TRUST_MARGIN = 0.1


@dataclass(frozen=True)
class Judge:
    """A logistic regression, and a perceptron with one hidden layer. Biases are last rows."""

    trust_weights: Floats
    hidden_weights: Floats
    output_weights: Floats

    def trust(self, prior_cues: Floats) -> float:
        chance = sigmoid(_affine(prior_cues[:DECISIVENESS_CUES], self.trust_weights))
        return float(np.clip((chance - TRUST_MARGIN) / (1 - 2 * TRUST_MARGIN), 0, 1))

    def region_log_odds(self, region_cues: Floats, prior_cues: Floats) -> Floats:
        cues, weights = joined_cues(region_cues, prior_cues), self.hidden_weights
        hidden = small_product(cues, weights[:-1]) + weights[-1]
        return _affine(np.maximum(hidden, 0), self.output_weights)


def joined_cues(region_cues: Floats, prior_cues: Floats) -> Floats:
    return np.column_stack([region_cues, np.tile(prior_cues, (len(region_cues), 1))])


def _affine(inputs: Floats, weights: Floats) -> Floats:
    return inputs @ weights[:-1] + weights[-1]


def shipped_judge() -> Judge:
    return Judge(**fitted_arrays(SHIPPED))
