import numpy as np
import pytest
from skimage.color import rgb2lab

from popout.features.palette import FEWEST_COLOURS, MOST_COLOURS, palette


def test_colours_come_by_frequency_and_a_speck_on_a_flat_ground_is_kept():
    rgb = np.full((10, 10, 3), (20, 120, 30), np.uint8)
    rgb[3, 4] = (250, 0, 0)
    colours = palette(rgb)
    np.testing.assert_allclose(colours.shares, [0.99, 0.01])
    np.testing.assert_allclose(colours.colours, rgb2lab(rgb[[0, 3], [0, 4]]), atol=1)
    np.testing.assert_array_equal(colours.as_map(np.float32([0, 1])), rgb[..., 0] == 250)


def test_a_rare_colour_becomes_the_nearest_frequent_one():
    greys = np.linspace(10, 245, FEWEST_COLOURS).astype(np.uint8)
    rgb = np.dstack([np.tile(greys, (20, 1))] * 3)
    rgb[0, 0] = (255, 255, 230)
    colours = palette(rgb)
    assert len(colours.shares) == FEWEST_COLOURS
    assert colours.indices[0, 0] == colours.indices[0, -1]


def test_noise_fills_the_palette_and_smoothing_only_averages():
    random = np.random.default_rng(0)
    colours = palette(random.integers(0, 256, (60, 60, 3), np.uint8))
    assert len(colours.shares) == MOST_COLOURS
    assert colours.shares.sum() == pytest.approx(1)
    values = random.random(MOST_COLOURS, np.float32)
    assert colours.smoothed(values, 0.25).std() < values.std() / 3
    np.testing.assert_allclose(colours.smoothed(np.ones_like(values), 0.25), 1, rtol=1e-5)
