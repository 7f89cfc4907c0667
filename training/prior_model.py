"""Fit the default refiner's two small models and write them into the package."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from popout.arrays import FloatArray
from popout.features.histograms import region_means
from popout.refinement.appearance import region_appearance
from popout.refinement.local import FLAT, SHRINK, LocalRefiner
from popout.refinement.prior_model import (
    DECISIVENESS_CUES,
    SHIPPED,
    joined_cues,
    prior_cues,
    region_cues,
)
from popout.refinement.similarity import softened_geodesics
from training import duts
from training.sample_priors import MIDDLING, STRONG, WEAK

SEED = 0
PAIR_STRIDE = 6
WEAK_PRIORS_PER_PAIR = 2
REGIONS_PER_PRIOR = 70
HIDDEN_UNITS = 48


def _on_raw_inputs(weights: np.ndarray, bias: np.ndarray, scaler: StandardScaler) -> FloatArray:
    """A layer with the standardisation of its inputs folded in, and its bias as the last row."""
    scaled = weights / scaler.scale_[:, None]
    return np.vstack([scaled, bias - scaler.mean_ @ scaled]).astype(np.float32)


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE, output=SHIPPED).parse_args()
    random, refiner = np.random.default_rng(SEED), LocalRefiner()
    priors, strong, regions, salient = [], [], [], []
    for pair in duts.split(arguments.duts)[0][:: arguments.stride]:
        scene, mask = pair.scene()
        appearance = region_appearance(scene, refiner.regions, SHRINK)
        distances = softened_geodesics(appearance)
        truth = region_means(appearance.regions.labels, mask[::SHRINK, ::SHRINK]) > 0.5
        kinds = [
            random.choice([*STRONG]),
            *random.choice([*WEAK, *MIDDLING], WEAK_PRIORS_PER_PAIR, False),
        ]
        for kind in kinds:
            prior = (STRONG | MIDDLING | WEAK)[kind](scene, mask, random)
            if np.ptp(prior) < FLAT:
                continue
            prior = prior / prior.max()
            summary = prior_cues(prior)
            if kind not in MIDDLING:
                priors.append(summary[:DECISIVENESS_CUES])
                strong.append(kind in STRONG)
            cues = region_cues(
                appearance, distances, prior[::SHRINK, ::SHRINK], refiner.contrast_sigma
            )
            kept = random.permutation(len(cues))[:REGIONS_PER_PRIOR]
            regions.append(joined_cues(cues, summary)[kept])
            salient.append(truth[kept])

    prior_scaler, region_scaler = StandardScaler(), StandardScaler()
    trust = LogisticRegression().fit(prior_scaler.fit_transform(priors), strong)
    perceptron = MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.02, batch_size=512, max_iter=20, random_state=SEED
    ).fit(region_scaler.fit_transform(np.concatenate(regions)), np.concatenate(salient))
    np.savez(
        arguments.output,
        trust_weights=_on_raw_inputs(trust.coef_.T, trust.intercept_, prior_scaler)[:, 0],
        hidden_weights=_on_raw_inputs(
            perceptron.coefs_[0], perceptron.intercepts_[0], region_scaler
        ),
        output_weights=np.float32([*perceptron.coefs_[1][:, 0], *perceptron.intercepts_[1]]),
    )


if __name__ == "__main__":
    main()
