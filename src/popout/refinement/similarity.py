"""How likely adjacent regions are to belong to one object, and the geodesics that follow."""

import numpy as np

from popout.arrays import Floats
from popout.features.geodesic import geodesic_distances
from popout.features.histograms import chi_squared
from popout.features.odds import sigmoid
from popout.refinement.appearance import Appearance

# Table 1: colour, texture, common border ratio.
WEIGHTS = np.float32([8.99, 2.25, 1.40])
BIAS = np.float32(-3.28)


def similarity_features(look: Appearance) -> Floats:
    """Colour similarity, texture similarity and common border ratio of each edge."""
    regions = look.regions
    ends = (regions.first, regions.second)
    shorter_perimeter = np.minimum(*(regions.perimeters[end] for end in ends))
    return np.column_stack(
        [
            1 - chi_squared(look.colour, *ends),
            1 - chi_squared(look.texture, *ends),
            regions.border_lengths / shorter_perimeter,
        ]
    )


def edge_weights(look: Appearance, softness: float = 1.0) -> Floats:
    """Eq. 4 to 6, with the combined similarity divided by `softness`."""
    return sigmoid(-(similarity_features(look) @ WEIGHTS + BIAS) / np.float32(softness))


def region_geodesics(look: Appearance, weights: Floats) -> Floats:
    regions = look.regions
    return geodesic_distances(len(regions), regions.first, regions.second, weights)
