"""How far to trust a prior, and where the subject is if not: two small models and their cues."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.features.geodesic import boundary_connectivity
from popout.features.histograms import region_means
from popout.features.linear_algebra import small_product
from popout.features.odds import gaussian, sigmoid
from popout.io.fitted import fitted_arrays
from popout.refinement.appearance import Appearance
from popout.refinement.initial_region import feature_distances, spatial_weights

_TINY = np.float32(1e-4)
SUMMARY_SIDE = 64
DECISIVENESS_CUES = 4
DARK = 0.03
BOTTOM = 0.9
SPREAD_SIGMAS = (0.1, 0.3)
LIKENESS_SIGMA = 0.15
SHIPPED = Path(__file__).with_suffix(".npz")
# Trust is exactly 1 before the sigmoid gets there, so that good priors skip the region model.
TRUST_MARGIN = 0.1


def prior_cues(prior: FloatArray) -> FloatArray:
    """Statistics of a prior that peaks at 1: `DECISIVENESS_CUES` of them, then its layout.

    Only the former decide trust, so that a clean map is believed wherever its subject lies.
    """
    # Sampling, not averaging: speckle must survive.
    small = cv2.resize(prior, (SUMMARY_SIDE,) * 2, interpolation=cv2.INTER_NEAREST)
    mass = small.mean() + _TINY
    far = cv2.dilate(small, np.ones((9, 9))) < 0.5
    grey = (small > DARK) & (small < 1 - DARK)
    frame = np.concatenate([small[0], small[:, 0], small[:, -1]])
    decisiveness = [
        (small * (1 - small)).mean() / mass,
        np.abs(small - cv2.medianBlur(small, 3)).mean() / mass,
        np.sqrt((small * far).mean() / mass),
        grey.mean(),
    ]
    layout = np.sqrt([np.median(frame), frame.mean(), mass])
    return np.array([*decisiveness, *layout], np.float32)


def _weighted_means(weights: FloatArray, values: FloatArray) -> FloatArray:
    return weights @ values / (weights.sum(axis=1) + _TINY)


def region_cues(
    appearance: Appearance, distances: FloatArray, prior: FloatArray, sigma: float
) -> FloatArray:
    """A row for each region. `distances` are geodesic, and `prior` has the size of the regions."""
    regions = appearance.regions
    level = region_means(regions.labels, prior)
    y, x = regions.centres.T
    off_centre = np.hypot(y - 0.5, x - 0.5)
    # Subjects often stand on the bottom of the frame, and seldom touch its other sides.
    upper_frame = regions.frame_lengths / regions.frame_lengths.sum() * (y < BOTTOM)
    areas = regions.areas / regions.areas.sum()

    unlike, near = feature_distances(appearance), spatial_weights(regions, sigma)
    alike = np.exp(unlike * np.float32(-1 / LIKENESS_SIGMA))
    contrast = (unlike * near).sum(axis=1)
    to_frame = distances[:, upper_frame > 0].min(axis=1, initial=distances.max())
    relative = [
        level,
        contrast,
        contrast / near.sum(axis=1),
        unlike @ upper_frame,
        to_frame,
        _weighted_means(alike, level),
        _weighted_means(alike, off_centre),
        np.sqrt(_weighted_means(alike, upper_frame) * len(regions)),
    ]
    for spread in SPREAD_SIGMAS:
        joined = gaussian(distances**2, spread)
        extent = np.sqrt(joined @ areas)
        connectivity = np.sqrt(boundary_connectivity(joined, upper_frame, areas))
        relative += [_weighted_means(joined, level), _weighted_means(joined, off_centre)]
        relative += [connectivity, extent]
    cues = np.column_stack(relative)
    lowest = cues.min(axis=0)
    ranks = (cues - lowest) / (cues.max(axis=0) - lowest + _TINY)
    cues[:, 1] /= len(regions)
    return np.column_stack([cues, ranks, y, np.abs(x - 0.5), off_centre])


@dataclass(frozen=True)
class PriorModel:
    """A logistic regression, and a perceptron with one hidden layer. Biases are last rows."""

    trust_weights: FloatArray
    hidden_weights: FloatArray
    output_weights: FloatArray

    def trust(self, prior_cues: FloatArray) -> float:
        chance = sigmoid(_affine(prior_cues[:DECISIVENESS_CUES], self.trust_weights))
        return float(np.clip((chance - TRUST_MARGIN) / (1 - 2 * TRUST_MARGIN), 0, 1))

    def region_log_odds(self, region_cues: FloatArray, prior_cues: FloatArray) -> FloatArray:
        cues, weights = joined_cues(region_cues, prior_cues), self.hidden_weights
        hidden = small_product(cues, weights[:-1]) + weights[-1]
        return _affine(np.maximum(hidden, 0), self.output_weights)


def joined_cues(region_cues: FloatArray, prior_cues: FloatArray) -> FloatArray:
    return np.column_stack([region_cues, np.tile(prior_cues, (len(region_cues), 1))])


def _affine(inputs: FloatArray, weights: FloatArray) -> FloatArray:
    return inputs @ weights[:-1] + weights[-1]


def shipped_prior_model() -> PriorModel:
    return PriorModel(**fitted_arrays(SHIPPED))
