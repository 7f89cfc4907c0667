import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from popout.transfer.index import SHIPPED, shipped_index
from popout.transfer.prototypes import Projection, Prototypes, principal_axes


@given(st.integers(0, 1000), st.integers(1, 150))
def test_a_prototype_counts_as_many_neighbours_as_it_has_members(seed, neighbours):
    random = np.random.default_rng(seed)
    codes, queries = random.random((2, 20, 3), np.float32)
    masks = random.random((20, 2, 2), np.float32)
    members = random.integers(1, 10, 20)
    unchanged = Projection(np.zeros(3, np.float32), np.eye(3, dtype=np.float32))

    nearest = cdist(queries, codes.repeat(members, 0)).argsort()[:, :neighbours]
    expected = masks.repeat(members, 0)[nearest].mean(axis=1)
    found = Prototypes(unchanged, codes, masks, members).soft_masks(queries, neighbours)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_principal_axes_keep_the_distances_of_a_flat_cloud():
    random = np.random.default_rng(0)
    rows = random.normal(size=(30, 2)) @ random.normal(size=(2, 9)) + 5
    np.testing.assert_allclose(pdist(principal_axes(rows, 2)(rows)), pdist(rows))


def test_shipped_index_is_small_and_saves_as_it_was_read(tmp_path):
    assert SHIPPED.stat().st_size <= 3_000_000
    shipped_index().save(tmp_path / "again.npz")
    with np.load(SHIPPED) as shipped, np.load(tmp_path / "again.npz") as again:
        for name in shipped:
            np.testing.assert_array_equal(again[name], shipped[name])
