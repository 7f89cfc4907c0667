import numpy as np

from popout.features.clusters import exemplars, mixture_posteriors, principal_splits
from popout.features.pairwise import squared_distances

GROUPS = np.arange(3).repeat(6)
CENTRES = np.float32([[0, 0], [20, 0], [90, 40]])
POINTS = CENTRES[GROUPS] + np.random.default_rng(0).standard_normal((18, 2), np.float32)
WEIGHTS = np.ones(18, np.float32)


def assert_same_groups(labels):
    np.testing.assert_array_equal(labels[:, None] == labels, GROUPS[:, None] == GROUPS)


def test_splits_and_their_mixture_find_the_groups():
    members = principal_splits(POINTS, WEIGHTS, 3)
    assert_same_groups(members.argmax(axis=0))
    np.testing.assert_allclose(
        mixture_posteriors(POINTS, WEIGHTS, members, 1), members.T, atol=1e-4
    )


def test_splitting_stops_at_single_points():
    assert principal_splits(POINTS[:4], WEIGHTS[:4], 15).sum(axis=1).tolist() == [1] * 4


def test_preference_sets_the_number_of_exemplars():
    similarities = -squared_distances(POINTS)
    assert_same_groups(exemplars(similarities, -50))
    np.testing.assert_array_equal(exemplars(similarities, 1), np.arange(18))
