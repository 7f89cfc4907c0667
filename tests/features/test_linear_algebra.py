import numpy as np

from popout.features.linear_algebra import sparse_part


def test_recovers_spikes_from_a_matrix_of_rank_two():
    random = np.random.default_rng(0)
    low_rank = random.standard_normal((40, 2)) @ random.standard_normal((2, 100))
    spikes = 5 * (random.random(low_rank.shape) < 0.03)
    np.testing.assert_allclose(sparse_part(np.float32(low_rank + spikes), 0.1), spikes, atol=0.15)


def test_zeros_have_no_sparse_part():
    assert not sparse_part(np.zeros((3, 4), np.float32), 0.1).any()
