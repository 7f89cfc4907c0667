"""How likely adjacent regions are to belong to one object, and the geodesics that follow."""

import numpy as np

from popout.arrays import FloatArray
from popout.features.geodesic import geodesic_distances
from popout.features.histograms import chi_squared
from popout.features.odds import sigmoid
from popout.refinement.appearance import Appearance

# Table 1: colour, texture, common border ratio.
WEIGHTS = np.array([8.99, 2.25, 1.40], np.float32)
BIAS = np.float32(-3.28)
# Undivided, the sigmoid of Eq. 5 saturates and the geodesic weight changes nothing.
SOFTNESS = 3.0


def similarity_features(appearance: Appearance) -> FloatArray:
    """Colour similarity, texture similarity and common border ratio of each edge."""
    regions = appearance.regions
    ends = (regions.first, regions.second)
    shorter_perimeter = np.minimum(*(regions.perimeters[end] for end in ends))
    return np.column_stack(
        [
            1 - chi_squared(appearance.colour, *ends),
            1 - chi_squared(appearance.texture, *ends),
            regions.border_lengths / shorter_perimeter,
        ]
    )


def edge_weights(appearance: Appearance, softness: float = 1.0) -> FloatArray:
    """Eq. 4 to 6, with the combined similarity divided by `softness`."""
    combined: FloatArray = np.dot(similarity_features(appearance), WEIGHTS) + BIAS
    return sigmoid(-combined / softness)


def region_geodesics(appearance: Appearance, weights: FloatArray) -> FloatArray:
    regions = appearance.regions
    return geodesic_distances(len(regions), regions.first, regions.second, weights)


def softened_geodesics(appearance: Appearance) -> FloatArray:
    """Geodesics in which the usual step to a region's most similar neighbour is free."""
    weights, regions = edge_weights(appearance, SOFTNESS), appearance.regions
    smallest = np.ones(len(regions), np.float32)
    for end in (regions.first, regions.second):
        np.minimum.at(smallest, end, weights)
    return region_geodesics(appearance, np.maximum(weights - smallest.mean(), 0))
