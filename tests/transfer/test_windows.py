import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout.transfer.windows import IntegralImage, placed_mean, placed_sum, scaled

WHOLE = np.float32([[0, 0, 1, 1]])


@given(st.integers(0, 1000), st.integers(1, 4))
def test_cell_means_equal_plain_means_of_an_enlarged_map(seed, cells):
    random = np.random.default_rng(seed)
    maps = random.random((5, 8, 2))
    enlarged = maps.repeat(12, 0).repeat(12, 1)
    left, top = random.integers(0, 20, 2)
    width, height = random.integers(1, 10, 2) * cells
    window = np.float32([[left / 96, top / 60, (left + width) / 96, (top + height) / 60]])
    inside = enlarged[top : top + height, left : left + width]
    expected = inside.reshape(cells, height // cells, cells, width // cells, 2).mean(axis=(1, 3))
    np.testing.assert_allclose(IntegralImage(maps).means(window, cells)[0], expected, atol=1e-4)


def test_maps_are_zero_outside_the_picture():
    assert IntegralImage(np.ones((4, 4))).means(
        np.float32([[-1, 0, 1, 1]])
    ).item() == pytest.approx(0.5)


def test_placed_masks_are_resized_into_their_windows_and_summed():
    masks = np.random.default_rng(0).random((2, 4, 4), np.float32)
    windows = np.float32([[0.25, 0.5, 1, 1], [0, 0, 1, 1]])
    expected = cv2.resize(masks[1], (40, 20))
    expected[10:, 10:] += cv2.resize(masks[0], (30, 10))
    np.testing.assert_allclose(placed_sum(masks, windows, (40, 20)), expected, atol=1e-5)


def test_placed_mean_ignores_how_many_windows_cover_a_pixel():
    windows = np.float32([[0, 0, 0.5, 1], [0, 0, 0.25, 1], [0, 0, 0.25, 1]])
    placed = placed_mean(np.full((3, 4, 4), 0.7, np.float32), windows, (8, 8), 1e-6)
    np.testing.assert_allclose(placed[:, :4], 0.7, atol=1e-3)
    assert not placed[:, 4:].any()


def test_scaled_windows_keep_their_centre_and_stay_inside():
    np.testing.assert_allclose(scaled(WHOLE, 0.5), [[0.25, 0.25, 0.75, 0.75]])
    np.testing.assert_allclose(scaled(WHOLE, 2), WHOLE)
