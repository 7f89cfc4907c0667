from collections import Counter

import numpy as np
import pytest
from scipy import ndimage

from popout.features.regions import region_graph

OUTSIDE = -1


def sides_between(labels):
    """For each ordered pair of labels, the pixel sides of the first that face the second."""
    padded = np.pad(labels, 1, constant_values=OUTSIDE)
    return Counter(
        (labels[y, x], padded[y + 1 + down, x + 1 + across])
        for y, x in np.ndindex(labels.shape)
        for down, across in [(0, 1), (0, -1), (1, 0), (-1, 0)]
        if labels[y, x] != padded[y + 1 + down, x + 1 + across]
    )


@pytest.mark.parametrize("most", [1, 3, 12])
def test_matches_the_plain_version(shape, rng, most):
    labels = (rng.permutation(np.prod(shape)) % most).reshape(shape).astype(np.int32)
    names, sides = np.unique(labels), sides_between(labels)

    regions = region_graph(labels)

    assert len(regions) == len(names)
    assert regions.areas.tolist() == np.bincount(labels.ravel()).tolist()
    centres = ndimage.center_of_mass(np.ones(shape), labels, names)
    np.testing.assert_allclose(regions.centres, (np.array(centres) + 0.5) / shape, rtol=1e-6)
    assert regions.frame_lengths.tolist() == [sides[name, OUTSIDE] for name in names]
    assert regions.perimeters.tolist() == [
        sum(length for (one, _), length in sides.items() if one == name) for name in names
    ]
    assert sorted(
        zip(regions.first, regions.second, regions.border_lengths, strict=True)
    ) == sorted((one, other, length) for (one, other), length in sides.items() if one < other)


def test_regions_that_share_only_a_corner_do_not_touch():
    regions = region_graph(np.array([[0, 1], [2, 3]], np.int32))
    assert (regions.first.tolist(), regions.second.tolist()) == ([0, 0, 1, 2], [1, 2, 3, 3])
