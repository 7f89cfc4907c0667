import numpy as np
import pytest

from popout.features.edge_aware import smoothed_along


def plain_rows(values, guide, reach, edge, deviation):
    steps = np.abs(np.diff(guide.astype(int), axis=1)).sum(axis=2).clip(max=255)
    carry = np.exp(-(2**0.5) / deviation) ** (1 + steps * reach / edge)
    for x in range(1, values.shape[1]):
        values[:, x] += carry[:, x - 1] * (values[:, x - 1] - values[:, x])
    for x in reversed(range(values.shape[1] - 1)):
        values[:, x] += carry[:, x] * (values[:, x + 1] - values[:, x])


def plain_domain_transform(values, guide, reach, edge, rounds=2):
    values = values.astype(float)
    for remaining in reversed(range(rounds)):
        deviation = reach * 3**0.5 * 2**remaining / (4**rounds - 1) ** 0.5
        plain_rows(values, guide, reach, edge, deviation)
        plain_rows(values.T, guide.transpose(1, 0, 2), reach, edge, deviation)
    return values


@pytest.mark.parametrize("shape", [(2, 2), (2, 90), (90, 3), (5, 2), (17, 23)])
def test_matches_the_plain_version_and_leaves_its_input(noise, shape, rng):
    values, guide = rng.random(shape, np.float32), noise // 2
    before = values.copy()
    np.testing.assert_allclose(
        smoothed_along(values, guide, 6, 200),
        plain_domain_transform(values, guide, 6, 200),
        atol=1e-4,
    )
    np.testing.assert_array_equal(values, before)


@pytest.mark.parametrize("shape", [(1, 1), (1, 37), (37, 1)])
def test_single_row_or_column_is_left_as_it_is(noise, shape, rng):
    values = rng.random(shape, np.float32)
    np.testing.assert_array_equal(smoothed_along(values.copy(), noise, 6, 200), values)


def test_reach_is_the_deviation_of_the_blur_on_a_flat_guide():
    impulse = np.zeros((101, 101), np.float32)
    impulse[50, 50] = 1
    spread = smoothed_along(impulse, np.zeros((101, 101, 3), np.uint8), 5, 50).sum(axis=0)
    assert (spread @ np.arange(-50, 51) ** 2) ** 0.5 == pytest.approx(5, rel=0.02)


def test_nothing_crosses_a_strong_edge(disc):
    photo, mask = disc
    np.testing.assert_allclose(smoothed_along(np.float32(mask), photo, 10, 20), mask, atol=0.01)
