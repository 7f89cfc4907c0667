import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage import segmentation
from skimage.color import rgb2lab
from skimage.measure import label

from popout.features.colour import lab_bytes
from popout.features.slic import SMALLEST_SHARE, slic


def assert_connected_without_gaps(labels, shape):
    assert (labels.shape, labels.dtype) == (shape, np.int32)
    assert np.bincount(labels.ravel()).all()
    assert label(labels + 1, connectivity=1).max() == labels.max() + 1


def colour_error(lab, labels):
    means = [ndimage.mean(plane, labels, labels) for plane in lab.transpose(2, 0, 1)]
    return np.linalg.norm(lab - np.dstack(means), axis=2).mean()


@pytest.mark.parametrize("spacing", [1, 2.5, 8, 500])
def test_odd_sizes(noise, shape, spacing):
    assert_connected_without_gaps(slic(noise, spacing, 20), shape)


@given(
    shape=st.tuples(st.integers(1, 60), st.integers(1, 60)),
    spacing=st.floats(1, 30),
    compactness=st.floats(0.1, 100),
    seed=st.integers(0, 999),
)
def test_regions_are_connected_on_any_picture(shape, spacing, compactness, seed):
    lab = np.random.default_rng(seed).integers(0, 256, (*shape, 3), np.uint8)
    assert_connected_without_gaps(slic(lab, spacing, compactness), shape)


def test_flat_picture_becomes_a_grid():
    labels = slic(np.full((33, 55, 3), 128, np.uint8), 11, 20)
    np.testing.assert_array_equal(labels, np.arange(15).reshape(3, 5).repeat(11, 0).repeat(11, 1))


def test_regions_follow_an_outline(disc):
    photo, mask = disc
    labels = slic(lab_bytes(photo), 12, 20)
    assert np.mean((ndimage.mean(mask, labels, labels) > 0.5) != mask) < 0.001


def test_colours_are_as_even_as_in_scikit_images_regions(astronaut):
    ours = slic(lab_bytes(astronaut), 10, 20)
    theirs = segmentation.slic(astronaut, n_segments=astronaut[..., 0].size // 100, compactness=20)
    assert ours.max() + 1 == pytest.approx(theirs.max(), rel=0.3)
    lab = rgb2lab(astronaut)
    assert colour_error(lab, ours) < 1.05 * colour_error(lab, theirs)


@pytest.mark.parametrize("seed", range(5))
def test_no_region_is_a_speck(seed):
    lab = np.random.default_rng(seed).integers(0, 256, (40, 40, 3), np.uint8)
    areas = np.bincount(slic(lab, 8, 20).ravel())
    assert areas.min() >= SMALLEST_SHARE * 8**2
