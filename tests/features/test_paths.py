import cv2
import numpy as np
import pytest

from popout.features.paths import weakest_links


def by_geodesic_dilation(passable, seeds):
    reached = seeds * np.uint8(255)
    for _ in range(passable.size):
        reached = np.maximum(reached, np.minimum(cv2.dilate(reached, np.ones((3, 3))), passable))
    return reached


@pytest.mark.parametrize("shape", [(1, 1), (1, 30), (30, 1), (31, 40)])
@pytest.mark.parametrize("seeded", [0, 0.01, 0.2, 1])
@pytest.mark.parametrize("step", [1, 51])
def test_matches_the_plain_version(rng, shape, seeded, step):
    passable = rng.integers(0, 256, shape, np.uint8) // step * step
    seeds = rng.random(shape) < seeded
    np.testing.assert_array_equal(
        weakest_links(passable, seeds), by_geodesic_dilation(passable, seeds)
    )


def test_a_path_may_turn_any_number_of_times():
    winding = np.zeros((9, 61), np.uint8)
    winding[:, ::2] = winding[0, 1::4] = winding[-1, 3::4] = 200
    seeds = np.zeros(winding.shape, bool)
    seeds[-1, 0] = True
    assert weakest_links(winding, seeds)[4, -1] == 200
