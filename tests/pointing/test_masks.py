"""`from_mask` and `paint`, which need no download."""

import io
import pickle

import cv2
import numpy as np
import pytest
from PIL import Image

import popout


def saved(picture, format="png", **options):
    Image.fromarray(picture).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def test_a_large_mask_comes_back_with_its_wire_and_speck():
    photo, mask = np.full((1200, 1600, 3), 128, np.uint8), np.zeros((1200, 1600), bool)
    mask[400:800, 500:900] = mask[600, 900:1500] = mask[50, 60] = True
    mask[500:700, 700] = False
    subject = pickle.loads(pickle.dumps(popout.from_mask(photo, mask)))
    assert np.array_equal(subject.mask(), mask)
    alpha = subject.alpha()
    assert alpha[50, 60] == alpha[600, 905:1500].min() == 1
    assert not alpha[500:700, 700].any()
    assert [each.area for each in subject.objects] == [mask.sum() - 1, 1]
    assert subject.crop_box(tight=True, margin=0) == pytest.approx((60, 50, 1500, 800), abs=5)
    mask[50, 60] = False
    assert np.array_equal(subject.keep("largest").mask(), mask)
    assert subject.confidence == 1


def test_a_hard_edge_moves_towards_the_photos_but_no_further_than_two_pixels(toys):
    photo, ball, _ = toys
    rough = np.roll(ball, 1, axis=1)
    alpha = popout.from_mask(photo, rough).alpha()
    assert ((alpha > 0.5) != ball).sum() < (rough != ball).sum() * 0.75
    near = cv2.morphologyEx(rough.view(np.uint8), cv2.MORPH_GRADIENT, np.ones((5, 5))) > 0
    assert np.array_equal(alpha[~near], rough[~near])


def test_a_soft_matte_stays_itself(toys):
    photo, ball, _ = toys
    matte = cv2.GaussianBlur(ball * np.uint8(255), (0, 0), 6)
    for form in (matte, matte / 255, saved(matte), saved(np.dstack([photo, matte]))):
        assert np.array_equal(popout.from_mask(photo, form).alpha_image(), matte)


def test_a_matte_that_was_drawn_before_the_photo_was_turned(toys):
    photo, ball, _ = toys
    matte, exif = cv2.GaussianBlur(ball * np.uint8(255), (0, 0), 6), Image.Exif()
    exif[0x0112] = 6
    subject = popout.from_mask(saved(photo, "jpeg", exif=exif), matte)
    assert np.array_equal(subject.alpha_image(), np.rot90(matte, -1))


def test_masks_are_read_as_for_learning(toys):
    photo, ball, block = toys
    labels = (ball + 2 * block).astype(np.uint8)
    assert np.array_equal(popout.from_mask(photo, labels).mask(), ball | block)
    assert np.array_equal(popout.from_mask(photo, labels, classes=2).mask(), block)
    ringing = popout.from_mask(photo, saved(ball * np.uint8(255), "jpeg", quality=70))
    assert np.array_equal(ringing.alpha(), popout.from_mask(photo, ball).alpha())
    assert (popout.from_mask(photo, block[::2, ::2]).mask() == block).all()
    with pytest.raises(popout.InputError, match="aspect"):
        popout.from_mask(photo, ball.T)


def test_faces_follow_the_mask():
    mask = np.zeros((512, 512), bool)
    mask[:, 360:] = True
    assert popout.from_mask("examples/astronaut.jpg", mask).faces == []
    assert len(popout.from_mask("examples/astronaut.jpg", ~mask).faces) == 1


@pytest.mark.parametrize("method", ["fast", "ft"])
def test_strokes_are_obeyed_and_the_rest_is_untouched(toys, method):
    subject, strokes = popout.detect(toys[0], method), np.zeros((200, 300, 4), np.uint8)
    strokes[10, 5:100], strokes[80:100, 60:70, 3] = 255, 255
    painted, touched = subject.paint(strokes), strokes[..., 3] > 0
    for before, after in ((subject.alpha(), painted.alpha()), (subject.map, painted.map)):
        assert np.array_equal(after, np.where(touched, strokes[..., 0] / 255, before))


def test_strokes_of_another_size_and_shape(toys):
    nothing = popout.from_mask(toys[0], np.zeros((200, 300), bool))
    strokes = np.zeros((100, 150, 4), np.uint8)
    strokes[10:20, 30:40] = 255
    assert [each.box for each in nothing.paint(strokes).objects] == [(60, 20, 80, 40)]
    assert nothing.paint(strokes).confidence == 1
    with pytest.raises(popout.InputError, match=r"strokes.*aspect"):
        nothing.paint(strokes[:, :100])
