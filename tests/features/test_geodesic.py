import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from popout.features.geodesic import boundary_connectivity, geodesic_distances


@given(count=st.integers(1, 70), density=st.floats(0, 0.3), seed=st.integers(0, 999))
@example(count=1, density=0, seed=0)
@example(count=32, density=0.1, seed=0)
@example(count=33, density=0.1, seed=0)
def test_matches_dijkstra(count, density, seed):
    rng = np.random.default_rng(seed)
    first, second = np.array(np.nonzero(np.triu(rng.random((count, count)) < density, 1)), np.int32)
    weights = rng.uniform(-0.5, 1, len(first)).clip(0).astype(np.float32)
    dense = np.full((count, count), np.inf)
    dense[first, second] = weights
    expected = dijkstra(csgraph_from_dense(dense, null_value=np.inf), directed=False)
    np.testing.assert_allclose(
        geodesic_distances(count, first, second, weights), expected, rtol=1e-5
    )


def test_edges_of_weight_zero_connect_and_missing_edges_do_not():
    first, second = np.array([[0, 1], [1, 2]], np.int32)
    distances = geodesic_distances(4, first, second, np.zeros(2, np.float32))
    assert distances[0].tolist() == [0, 0, 0, np.inf]


def test_boundary_connectivity_is_length_on_the_frame_over_the_root_of_the_area():
    surface_of = np.array([0, 0, 0, 0, 1])
    joined = (surface_of[:, None] == surface_of).astype(np.float32)
    on_frame = np.array([True, True, True, False, False])
    assert boundary_connectivity(joined, on_frame)[[0, 4]].tolist() == [1.5, 0]
    assert boundary_connectivity(joined, on_frame, squared=True)[0] == 2.25
    lengths, areas = np.float32([1, 2, 3, 0, 4]), np.float32([1, 1, 1, 6, 4])
    assert boundary_connectivity(joined, lengths, areas)[[0, 4]].tolist() == [2, 2]
