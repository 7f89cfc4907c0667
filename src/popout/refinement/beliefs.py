"""The default refiner's initial region: a network on the graph spreads the prior over surfaces."""

from collections.abc import Callable

import numpy as np

from popout.arrays import FloatArray
from popout.features.histograms import region_vectors
from popout.features.linear_algebra import small_product
from popout.features.maps import stretched
from popout.features.perceptrons import Perceptrons, Rows
from popout.features.regions import Regions
from popout.refinement.graph import TINY, Surroundings

ROUNDS = 3


def model_name(geodesic: bool) -> str:
    """The ablation has a network of its own, fitted in the same way without geodesics."""
    return "geodesic" if geodesic else "plain"


def region_levels(regions: Regions, prior: FloatArray) -> FloatArray:
    """The mean and the deviation of a prior over each region."""
    mean, square = region_vectors(regions.labels, np.dstack([prior, prior * prior])).T
    return np.column_stack([mean, np.sqrt(np.maximum(square - mean * mean, 0))])


def _standardised(columns: FloatArray) -> FloatArray:
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + TINY)


def belief_cues(around: Surroundings, levels: FloatArray, summary: FloatArray) -> FloatArray:
    """A row for each region, from the prior's `region_levels` and its `prior_cues`."""
    level, count = stretched(levels[:, 0]), len(levels)
    seen = _standardised(np.column_stack([level, *(around.pooling @ level), levels[:, 1]]))
    # A prior that only repeats the photo's colours says less than one that picks a place.
    likeness = seen[:, 0] @ seen[:, 1:] / count
    rank = level.argsort().argsort().astype(np.float32) / count
    whole = np.tile(np.concatenate([summary, likeness]), (count, 1))
    return np.column_stack([around.cues, levels, level, rank, np.arcsinh(seen), whole])


def message_passing(
    models: Perceptrons, name: str, cues: Rows, gathered: Callable[[Rows, Rows], Rows]
) -> Rows:
    """Each region's log-odds. `gathered` sets beside each state the messages that reach it."""
    states = models(f"{name}.start", cues)
    for step in range(ROUNDS):
        messages = models.linear(f"{name}.send{step}", states)
        states = states + models(f"{name}.update{step}", gathered(states, messages))
    return models(f"{name}.belief", states)[..., 0]


def region_log_odds(
    models: Perceptrons, geodesic: bool, around: Surroundings, cues: FloatArray
) -> FloatArray:
    def gathered(states: FloatArray, messages: FloatArray) -> FloatArray:
        pooled = [small_product(weights, messages) for weights in around.pooling]
        return np.hstack([states, *pooled, messages - messages.max(axis=0)])

    return np.asarray(message_passing(models, model_name(geodesic), cues, gathered))
