import numpy as np
import pytest

from popout.features.colour import grey_bytes, lab_bytes
from popout.io.photo import WORKING_PIXELS, Photo
from popout.scene import Scene, per_scene


def flat_scene(height, width):
    return Scene(Photo(np.full((height, width, 3), 90, np.uint8)))


def test_small_photo_keeps_its_pixels(disc):
    photo, _ = disc
    scene = Scene(Photo(photo))
    assert scene.size == (160, 120)
    np.testing.assert_array_equal(scene.rgb, photo)
    np.testing.assert_array_equal(scene.lab(), lab_bytes(photo))
    np.testing.assert_array_equal(scene.grey(), grey_bytes(photo))


def test_large_photo_is_shrunk_in_proportion():
    scene = flat_scene(900, 1200)
    width, height = scene.size
    assert 0.98 * WORKING_PIXELS < width * height <= WORKING_PIXELS
    assert width / height == pytest.approx(4 / 3, rel=0.01)
    assert scene.photo.size == (1200, 900)


def test_features_are_computed_once_for_each_scene_and_setting():
    calls = []

    @per_scene
    def feature(scene, level, *, scale=1):
        calls.append((scene, level, scale))
        return object()

    one, other = flat_scene(2, 2), flat_scene(2, 2)
    assert feature(one, 1) is feature(one, 1)
    assert feature(one, 1, scale=2) is feature(one, 1, scale=2)
    feature(one, 2)
    feature(other, 1)
    assert calls == [(one, 1, 1), (one, 1, 2), (one, 2, 1), (other, 1, 1)]


@pytest.mark.parametrize("shape", [(120, 160), (1, 3000), (3000, 2), (40, 800)])
@pytest.mark.parametrize("shrink", [1, 2])
def test_superpixels_are_about_as_many_as_asked(shape, shrink):
    regions = flat_scene(*shape).superpixels(100, 20, shrink)
    assert len(regions) == pytest.approx(100, rel=0.25)
    assert regions.labels.shape == tuple(-(-side // shrink) for side in shape)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (3, 3)])
def test_tiny_photo_has_a_superpixel_for_each_pixel(shape):
    assert len(flat_scene(*shape).superpixels(200, 20)) == np.prod(shape)
