"""Fit the feature transform and the colour prior of `lr`, and write them into the package."""

import numpy as np

from popout.detectors import lr
from popout.features.histograms import region_means
from training import duts

PAIR_STRIDE = 40
STEPS = 40
STEP_SIZE = 0.05
RANK_REWARD = 0.1
PSEUDO_COUNT = 20
COLOUR_POWER = 0.5


def _nuclear_gradient(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return left @ right


def learned_transform(backgrounds: list[np.ndarray]) -> np.ndarray:
    """The T of fixed norm under which background features have a small nuclear norm.

    A reward for T's own nuclear norm keeps it from collapsing to one direction.
    """
    transform = np.eye(len(backgrounds[0]))
    norm = np.linalg.norm(transform)
    for _ in range(STEPS):
        slopes = [_nuclear_gradient(transform @ one) @ one.T for one in backgrounds]
        transform -= STEP_SIZE * (
            np.mean(slopes, axis=0) - RANK_REWARD * _nuclear_gradient(transform)
        )
        transform *= norm / np.linalg.norm(transform)
    return transform


def colour_prior(bins: np.ndarray, salient: np.ndarray) -> np.ndarray:
    """How often each chroma is salient, against the usual rate, and tempered."""
    counts, hits = (np.bincount(bins, weights, lr.CHROMA_BINS**2) for weights in (None, salient))
    return ((hits / salient.mean() + PSEUDO_COUNT) / (counts + PSEUDO_COUNT)) ** COLOUR_POWER


def main() -> None:
    arguments = duts.parser(__doc__, stride=PAIR_STRIDE, output=lr.SHIPPED).parse_args()
    backgrounds, bins, salient = [], [], []
    for pair in duts.split(arguments.duts)[0][:: arguments.stride]:
        scene, mask = pair.scene()
        elements = lr.LowRank().elements(scene)
        rgb = elements.resized(scene.rgb)
        truth = elements.resized(mask.astype(np.float32))
        salient.append(region_means(elements.regions.labels, truth) > 0.5)
        backgrounds.append(lr.region_features(elements, rgb) * ~salient[-1])
        bins.append(lr.chroma_bins(elements, rgb))
    np.savez(
        arguments.output,
        transform=np.float32(learned_transform(backgrounds)),
        colour_prior=np.float32(colour_prior(np.concatenate(bins), np.concatenate(salient))),
    )


if __name__ == "__main__":
    main()
