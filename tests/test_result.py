import io
import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

import popout
from popout import SettingError
from popout.io.photo import Photo
from popout.outputs.confidence import DOUBTFUL_BELOW
from popout.scene import Scene
from tests.subjects import with_map


@pytest.fixture
def three():
    """Three squares and a speck, mapped at half of the photo's size."""
    saliency = np.zeros((60, 100), np.float32)
    saliency[5:15, 5:15], saliency[20:50, 30:60], saliency[30:50, 70:90] = 1, 1, 0.9
    saliency[2, 95] = 1
    return with_map(saliency.repeat(2, 0).repeat(2, 1), saliency)


def test_objects_come_largest_first_without_specks(three):
    expected = [(60, 40, 120, 100), (140, 60, 180, 100), (10, 10, 30, 30)]
    assert [piece.box for piece in three.objects] == expected
    for piece in three.objects:
        assert piece.mask.sum() == piece.area
        assert three.mask()[piece.mask].all()
        assert piece.score == pytest.approx(three.map[piece.mask].mean())


@pytest.mark.parametrize(("keep", "count"), [("largest", 1), (2, 2), ("2", 2), (9, 3), ("all", 3)])
def test_keep_drops_the_smaller_objects_and_leaves_the_original(keep, count, three):
    assert three.keep(keep).objects == three.objects[:count]
    assert len(three.objects) == 3
    assert bool(three.keep(keep).cutout().getpixel((20, 20))[3]) == (count == 3)


@pytest.mark.parametrize("keep", [0, -1, "most", 1.5])
def test_a_bad_keep_is_an_error(keep, three):
    with pytest.raises(SettingError, match="keep"):
        three.keep(keep)


def test_the_focus_is_in_the_upper_middle_of_the_largest_object(three):
    assert three.focus == pytest.approx((90, 60), abs=1)


def test_confidence_falls_as_the_map_grows_vague(disc):
    photo, mask = disc[0], disc[1].astype(np.float32)
    blurs = (cv2.GaussianBlur(mask, (0, 0), blur) for blur in (1, 4, 12))
    sharp, soft, vague = (with_map(photo, each).confidence for each in blurs)
    assert 1 >= sharp > soft > vague > with_map(photo, mask * 0.4).confidence == 0


def test_everything_is_cut_at_the_methods_own_threshold(disc):
    subject = with_map(disc[0], disc[1] * np.float32(0.45), threshold=0.2)
    assert subject.found
    assert np.array_equal(subject.mask(), disc[1])
    assert not subject.mask(0.5).any()
    assert subject.cutout().getpixel((90, 56))[3] == 255


def test_the_overlay_is_hot_on_the_subject(disc):
    overlay = np.asarray(with_map(disc[0], disc[1].astype(np.float32)).overlay())
    assert overlay[disc[1], 0].min() > 200
    assert overlay[~disc[1]].max() < 100


def test_a_notebook_shows_the_photo_beside_its_heat_map(three):
    assert Image.open(io.BytesIO(three._repr_png_())).size == (400, 120)
    assert repr(three).startswith("<Subject 200x120 found=True")


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (2, 2), (40, 800), (900, 1200)])
def test_any_shape_gives_valid_results(shape):
    photo = np.full((*shape, 3), 40, np.uint8)
    photo[shape[0] // 3 : shape[0] // 2 + 1, shape[1] // 3 : shape[1] // 2 + 1] = (250, 200, 0)
    subject = popout.detect(photo, "ft")
    assert subject.map.shape == shape
    assert subject.map.dtype == np.float32
    assert subject.crop("9:16", size="90x160").size == (90, 160)
    assert subject.overlay().size == shape[::-1]
    assert subject.found == (max(shape) > 2)
    if subject.found:
        assert subject.cutout().size == shape[::-1]


def test_the_matting_stage_runs_once_for_all_that_needs_alpha(disc):
    calls = []

    def matting(photo, saliency):
        calls.append(photo.size)
        return (saliency > 0.5) * np.uint8(204)

    subject = with_map(disc[0], disc[1].astype(np.float32), matting=matting)
    subject.crop("1:1")
    assert not calls
    subject.alpha()[:] = 0
    subject.alpha_image().paste(0, (0, 0, 160, 120))
    assert subject.alpha().dtype == np.float32
    np.testing.assert_allclose(subject.alpha(), disc[1] * 0.8, 1e-6)
    assert np.array_equal(subject.cutout().getchannel("A"), disc[1] * 204)
    assert subject.cutout("blur", trim=True).size == subject.objects[0].box.size
    assert calls == [(160, 120)]


def test_alpha_is_the_cutouts_also_where_the_photo_is_transparent(disc):
    own = np.tile(np.arange(160, dtype=np.uint8), (120, 1))
    subject = with_map(np.dstack([disc[0], own]), disc[1].astype(np.float32))
    assert np.array_equal(np.rint(subject.alpha() * 255), subject.cutout().getchannel("A"))
    assert subject.alpha()[56, 90] == pytest.approx(90 / 255)


def test_keep_does_not_inherit_the_alpha_of_dropped_objects(three):
    assert three.alpha()[20, 20] == 1
    assert three.keep().alpha()[20, 20] == 0


def test_with_no_subject_alpha_is_clear(disc):
    alpha = with_map(disc[0], np.zeros((12, 16), np.float32)).alpha()
    assert np.array_equal(alpha, np.zeros((120, 160)))


def test_a_pickled_result_leaves_its_full_size_map_behind(three):
    size = len(pickle.dumps(three))
    assert np.array_equal(three.map, pickle.loads(pickle.dumps(three)).map)
    assert len(pickle.dumps(three)) == size


def test_a_soft_map_is_doubtful_only_if_its_mask_depends_on_the_threshold(disc):
    soft = popout.Pipeline("ft").subject(Scene(Photo(disc[0])), np.float32(0.25 + disc[1] / 2))
    assert soft.confidence > DOUBTFUL_BELOW
    assert popout.detect(disc[0], "center").confidence < DOUBTFUL_BELOW
