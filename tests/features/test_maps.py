import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.transform import downscale_local_mean, resize

from popout.features.maps import resized, stretched

sizes = st.tuples(st.integers(1, 90), st.integers(1, 90))


def test_enlarging_is_bilinear(shape, rng):
    values = rng.random(shape, np.float32)
    expected = resize(values, (101, 97), order=1, mode="edge")
    np.testing.assert_allclose(resized(values, (97, 101)), expected, atol=1e-4)


def test_shrinking_averages_every_pixel(rng):
    values = rng.random((20, 36), np.float32)
    expected = downscale_local_mean(values, 4)
    np.testing.assert_allclose(resized(values, (9, 5)), expected, atol=1e-6)


def test_shrinking_one_side_averages_while_the_other_grows(rng):
    values = rng.random((1, 80), np.float32)
    expected = downscale_local_mean(values, (1, 8)).repeat(3, axis=0)
    np.testing.assert_allclose(resized(values, (10, 3)), expected, atol=1e-6)


def test_picture_keeps_its_type_and_channels(noise):
    result = resized(noise, (5, 7))
    assert (result.shape, result.dtype) == ((7, 5, 3), np.uint8)


@given(before=sizes, after=sizes)
def test_resized_map_stays_within_its_range(before, after):
    result = resized(np.ones(before[::-1], np.float32), after)
    assert result.shape == after[::-1]
    assert 1 - 1e-5 < result.min() <= result.max() <= 1


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.float32, np.float64])
def test_stretched_spans_0_to_1(dtype):
    result = stretched(np.array([[10, 60], [210, 110]], dtype))
    assert result.dtype == np.float32
    assert result.tolist() == [[0, 0.25], [1, 0.5]]


def test_flat_values_become_0(shape):
    assert not stretched(np.full(shape, 0.7)).any()


def test_least_range_decides_what_is_flat():
    values = np.array([5.0, 7.0])
    assert stretched(values, 2.5).tolist() == [0, 0]
    assert stretched(values, 1.5).tolist() == [0, 1]
