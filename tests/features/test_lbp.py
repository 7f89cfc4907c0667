import numpy as np
from skimage.feature import local_binary_pattern

from popout.features.lbp import local_binary_patterns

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
