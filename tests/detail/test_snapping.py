import cv2
import numpy as np
import pytest

from popout.detail.snapping import snapped
from popout.features.odds import logit, sigmoid
from popout.io.photo import Photo
from popout.scene import Scene


def square(side, shift=0, shape=(120, 160)):
    mask = np.zeros(shape, np.float32)
    mask[40 : 40 + side, 60 + shift : 60 + shift + side] = 1
    return mask


def scene_of(mask):
    noise = np.random.default_rng(0).integers(0, 12, (*mask.shape, 3))
    rgb = np.where(mask[..., None] > 0, (200, 40, 30), (60, 130, 70)) + noise
    return Scene(Photo(rgb.astype(np.uint8)))


def blurred_log_odds(mask, sigma):
    return logit(cv2.GaussianBlur(mask, (0, 0), sigma), 1e-3)


def test_an_outline_that_is_a_little_off_moves_to_the_photos_edge():
    truth, log_odds = square(50), blurred_log_odds(square(50, shift=2), 3)
    before, after = (
        np.count_nonzero((saliency > 0.5) != truth)
        for saliency in (sigmoid(log_odds), snapped(scene_of(truth), log_odds))
    )
    assert after < before / 10


def test_a_small_subject_is_not_outvoted():
    truth = square(6)
    assert np.array_equal(snapped(scene_of(truth), blurred_log_odds(truth, 1.5)) > 0.5, truth)


def test_colour_does_not_overrule_a_sure_network():
    seen = snapped(scene_of(square(30) + square(30, shift=50)), blurred_log_odds(square(30), 1))
    assert seen[55, 75] == 1 and not seen[:, 105:].any()


def test_no_subject_is_made_of_a_faint_map():
    truth = square(50)
    assert snapped(scene_of(truth), 3 * truth - 4).max() < 0.3


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 3), (31, 2), (33, 47)])
def test_any_shape_gives_a_map(shape):
    random = np.random.default_rng(1)
    scene = Scene(Photo(random.integers(0, 256, (*shape, 3), np.uint8)))
    saliency = snapped(scene, random.normal(3, 20, shape).astype(np.float32))
    assert (saliency.shape, saliency.dtype) == (shape, np.float32)
    assert 0 <= saliency.min() <= saliency.max() <= 1
