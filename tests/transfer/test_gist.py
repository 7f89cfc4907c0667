import numpy as np

from popout.io.photo import Photo
from popout.scene import Scene
from popout.transfer.gist import LENGTH, gist


def stripes_gist(period, window, upright=True):
    stripes = np.tile(128 + 80 * np.sin(np.arange(192) * 2 * np.pi / period), (192, 1))
    photo = Photo(np.uint8(stripes if upright else stripes.T))
    return gist(Scene(photo), np.float32([window]))[0]


def test_a_window_is_described_alike_at_half_the_size_but_not_when_turned():
    large = stripes_gist(32, (0.1, 0.1, 0.9, 0.9))
    half = stripes_gist(16, (0.3, 0.3, 0.7, 0.7))
    turned = stripes_gist(32, (0.1, 0.1, 0.9, 0.9), upright=False)
    assert large.shape == (LENGTH,)
    assert np.linalg.norm(large - half) < np.linalg.norm(large - turned) / 3
