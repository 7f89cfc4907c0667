import numpy as np
import pytest
from skimage.feature import local_binary_pattern

from popout.features.texture import (
    WAVELENGTH,
    gabor_energies,
    local_binary_patterns,
    steered_slopes,
)

ANTICLOCKWISE = [(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)]


def test_matches_the_plain_version(noise):
    grey = noise[..., 0] // 64
    expected = np.zeros(grey.shape, np.uint8)
    for pixel in np.ndindex(grey.shape):
        for bit, step in enumerate(ANTICLOCKWISE):
            neighbour = np.add(pixel, step).clip(0, np.subtract(grey.shape, 1))
            expected[pixel] += int(grey[tuple(neighbour)] >= grey[pixel]) << bit
    np.testing.assert_array_equal(local_binary_patterns(grey), expected)


def test_upright_bits_match_scikit_image(astronaut):
    # scikit-image interpolates the diagonal neighbours, so only the other four can agree.
    grey = astronaut[..., 1]
    theirs = local_binary_pattern(grey, 8, 1).astype(np.uint8)
    assert not ((local_binary_patterns(grey) ^ theirs) & 0b01010101)[1:-1, 1:-1].any()


def test_flat_picture_has_every_bit_set(shape):
    assert (local_binary_patterns(np.full(shape, 9, np.uint8)) == 255).all()


@pytest.mark.parametrize("filters", [gabor_energies, steered_slopes])
@pytest.mark.parametrize("step", range(4))
def test_stripes_excite_their_own_orientation_and_flat_grey_none(filters, step):
    y, x = np.indices((30, 30))
    along = x * np.cos(step * np.pi / 4) + y * np.sin(step * np.pi / 4)
    stripes = np.sin(2 * np.pi * along / WAVELENGTH).astype(np.float32)
    assert filters(stripes, 4)[5:-5, 5:-5].mean(axis=(0, 1)).argmax() == step
    assert filters(np.ones_like(stripes), 4).max() < 1e-5
