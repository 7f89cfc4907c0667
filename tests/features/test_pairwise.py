import numpy as np
from scipy.spatial.distance import cdist

from popout.features.pairwise import distances, gaussian_shares, grid_points, spatial_variances


def test_distances_agree_with_scipy_far_from_the_origin():
    points, others = 1000 + np.random.default_rng(0).random((2, 20, 3), np.float32)
    np.testing.assert_allclose(distances(points, others), cdist(points, others), atol=1e-3)
    np.testing.assert_allclose(distances(points), cdist(points, points), atol=1e-3)


def test_gaussian_shares_sum_to_one():
    shares = gaussian_shares(np.float32([[0, 2 * np.log(3)], [0, 0]]), 1)
    np.testing.assert_allclose(shares, [[0.75, 0.25], [0.5, 0.5]], rtol=1e-6)


def test_spatial_variance_of_one_cell_of_a_row_and_of_a_diagonal():
    weights = np.float32([[5, 0, 0, 0], [1, 1, 0, 0], [2, 0, 0, 2]])
    np.testing.assert_allclose(spatial_variances(weights, grid_points(2, 2)), [0, 1 / 16, 1 / 8])
