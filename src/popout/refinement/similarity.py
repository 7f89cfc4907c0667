"""How likely adjacent regions are to belong to one object, and the geodesics that follow."""

import numpy as np

from popout.arrays import FloatArray
from popout.features.geodesic import geodesic_distances
from popout.features.histograms import chi_squared
from popout.features.odds import sigmoid
from popout.features.regions import Regions
from popout.refinement.appearance import Appearance

# Table 1: colour, texture, common border ratio.
WEIGHTS = np.array([8.99, 2.25, 1.40], np.float32)
BIAS = np.float32(-3.28)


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


def edge_weights(appearance: Appearance) -> FloatArray:
    """Eq. 4 to 6."""
    combined: FloatArray = np.dot(similarity_features(appearance), WEIGHTS) + BIAS
    return sigmoid(-combined)


def region_geodesics(regions: Regions, weights: FloatArray) -> FloatArray:
    return geodesic_distances(len(regions), regions.first, regions.second, weights)
