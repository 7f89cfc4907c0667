import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from popout import InputError, SettingError
from popout.detail.stage import DetailStage
from popout.io.photo import Pixels
from popout.networks.hardware import Hardware
from popout.outputs.foreground import foreground
from tests.subjects import with_map


def matte(photo, saliency):
    return DetailStage(Hardware())(Pixels(photo), saliency)


@pytest.fixture(scope="module")
def subject(star):
    return with_map(star[0], star[2])


@pytest.mark.parametrize("shift", [0, 1])
def test_alpha_has_under_half_the_error_of_plain_upscaling(shift, star):
    photo, truth, coarse = star
    subject = with_map(photo, np.roll(coarse, shift, axis=1))
    alpha = np.asarray(subject.cutout())[..., 3] / 255
    assert np.abs(alpha - truth).mean() < np.abs(subject.map - truth).mean() / 2


def test_the_edge_has_the_subjects_colour_and_the_background_is_gone(subject, star):
    rgba = np.asarray(subject.cutout())
    alpha = rgba[..., 3]
    edge = (alpha > 25) & (alpha < 230)
    assert np.abs(star[0][edge] - np.array([230, 120, 30])).mean() > 50
    assert np.abs(rgba[edge, :3] - np.array([230, 120, 30])).mean() < 8
    assert np.array_equal(rgba[alpha == 255, :3], star[0][alpha == 255])
    assert not rgba[alpha == 0].any()


@pytest.mark.parametrize("shape", [(8, 1), (8, 40_000), (40_000, 3), (1200, 900)])
def test_a_veil_of_any_extent_gets_the_subjects_colour(shape):
    subject, background = np.array([230, 120, 30]), np.array([20, 60, 200])
    alpha = np.full(shape, 128, np.uint8)
    alpha[: len(alpha) // 4], alpha[-len(alpha) // 4 :] = 255, 0
    photo = np.uint8(background + alpha[..., None] / 255 * (subject - background) + 0.5)
    assert np.abs(foreground(photo, alpha)[alpha > 0] - subject).max() <= 3


def test_specks_pinholes_and_haze_are_removed(star):
    photo, truth, coarse = star
    flawed = coarse * 0.6 + 0.2
    flawed[60:62, 80:82], flawed[5:7, 5:7] = 0, 1
    alpha = matte(photo, flawed)
    window = np.ones((15, 15))
    assert (alpha[cv2.erode(truth, window) == 1] == 255).all()
    assert (alpha[cv2.dilate(truth, window) == 0] == 0).all()


def test_real_holes_and_faint_thin_parts_stay():
    mask = np.zeros((100, 100), np.float32)
    mask[10:60, 10:90], mask[30:36, 40:46], mask[60:95, 50:52] = 1, 0, 1
    photo = np.random.default_rng(0).integers(100, 110, (100, 100, 3), np.uint8)
    alpha = matte(photo, mask)
    assert alpha[33, 43] < 64
    assert (alpha[60:90, 50:52] > 127).all()


@given(st.integers(1, 40), st.integers(1, 40), st.integers(1, 5), st.integers(0, 99))
def test_any_small_photo_gives_a_cutout_or_has_no_subject(height, width, shrink, seed):
    random = np.random.default_rng(seed)
    saliency = random.random((-(-height // shrink), -(-width // shrink)), np.float32)
    photo = random.integers(0, 256, (height, width, 3), np.uint8)
    assert matte(photo, saliency).shape == (height, width)
    subject = with_map(photo, saliency)
    if subject.found:
        assert subject.cutout("blur").size == (width, height)


def test_transparent_pixels_never_become_more_visible(star):
    own = np.full(star[1].shape, 255, np.uint8)
    own[:, :300], own[:, 300:340] = 0, 100
    subject = with_map(np.dstack([star[0], own]), star[2])
    rgba = np.asarray(subject.cutout())
    assert (rgba[..., 3] <= own).all()
    assert rgba[240, 320].tolist() == [*star[0][240, 320], 100]
    assert not subject.map[:, :300].any()
    assert (np.asarray(subject.cutout("lime"))[:, :300] == (0, 255, 0)).all()


@pytest.mark.parametrize("background", ["lime", "#00ff00", (0, 255, 0), "rgb(0,255,0)"])
def test_a_colour_goes_behind(background, subject, star):
    picture = subject.cutout(background)
    assert picture.mode == "RGB"
    assert picture.getpixel((0, 0)) == (0, 255, 0)
    assert picture.getpixel((330, 240)) == tuple(star[0][240, 330])


def test_a_picture_covers_the_background_without_distortion(subject):
    wide = np.full((30, 120, 3), 255, np.uint8)
    wide[:, 35:85] = (1, 2, 3)
    assert (np.asarray(subject.cutout(wide))[0] == (1, 2, 3)).all()


def test_blur_smooths_the_background_without_a_glow(subject, star):
    picture = np.asarray(subject.cutout("blur"))
    behind = cv2.dilate(star[1], np.ones((7, 7))) == 0
    assert picture[behind, 0].max() < 26
    assert picture[:30, :, 0].std() < star[0][:30, :, 0].std() / 3


def test_trim_leaves_the_margin_within_the_photo(subject):
    bare = subject.cutout(trim=True)
    assert bare.getbbox() == (0, 0, *bare.size)
    assert subject.cutout(trim=True, margin=10).size == (bare.width + 20, bare.height + 20)
    assert subject.cutout("blur", trim=True, margin="10%").width == bare.width + 2 * round(
        max(bare.size) / 10
    )
    assert subject.cutout(trim=True, margin=999).size == (640, 480)
    assert subject.cutout(margin=10) == subject.cutout(trim=True, margin=10)
    assert subject.cutout(trim=False, margin=10) == subject.cutout()


@pytest.mark.parametrize("background", ["whyte", "#ff000080", (1, 2), (0, 0, 300), ""])
def test_a_bad_background_is_an_error(background, subject):
    with pytest.raises(SettingError, match="background"):
        subject.cutout(background)


def test_no_subject_gives_no_blank_picture(star):
    with pytest.raises(InputError, match="no subject"):
        with_map(star[0], star[2] * 0.3).cutout()
