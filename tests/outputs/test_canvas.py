import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from popout import SettingError
from popout.outputs.geometry import bounds, fill_share
from tests.subjects import with_map


def product(*parts, size=(300, 200), **metadata):
    """Red boxes on blue, or a mask, with an exact matte."""
    mask = np.zeros(size[::-1], np.uint8)
    for part in parts:
        if isinstance(part, np.ndarray):
            mask |= part
        else:
            mask[part[1] : part[3], part[0] : part[2]] = 1
    photo = Image.fromarray(np.where(mask[..., None], np.uint8([200, 0, 0]), np.uint8([0, 0, 200])))
    photo.info.update(metadata)
    return with_map(photo, mask.astype(np.float32), matting=lambda *_: mask * 255)


def extent(cutout):
    return bounds(np.asarray(cutout.getchannel("A")) > 127)


@given(st.integers(8, 280), st.integers(8, 180), st.integers(50, 400), st.integers(30, 100))
def test_any_subject_is_centred_and_spans_the_fill(width, height, side, percent):
    subject = product((10, 10, 10 + width, 10 + height))
    cutout = subject.cutout(canvas=(side, 300), fill=f"{percent}%")
    box = extent(cutout)
    assert cutout.size == (side, 300)
    assert max(box.size[0] / side, box.size[1] / 300) == pytest.approx(percent / 100, abs=0.011)
    assert abs(box.left + box.right - side) <= 1
    assert abs(box.top + box.bottom - 300) <= 1
    assert abs(box.size[0] * height - box.size[1] * width) <= width + height


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ((100, 100, 150, 200), (30, 20, 70, 100)),
        ((0, 50, 100, 100), (0, 30, 80, 70)),
        ((200, 0, 300, 50), (20, 0, 100, 40)),
        ((0, 140, 300, 200), (0, 80, 100, 100)),
        ((100, 0, 200, 200), (25, 0, 75, 100)),
    ],
)
def test_a_subject_stays_against_the_edges_that_cut_it(part, expected):
    assert extent(product(part).cutout(canvas="100x100", fill=0.8)) == expected


def test_a_ball_that_only_touches_the_edge_is_centred():
    ball = cv2.circle(np.zeros((600, 600), np.uint8), (250, 349), 250, 1, cv2.FILLED)
    cutout = product(ball, size=(600, 600)).cutout(canvas="100x100", fill=0.8)
    assert extent(cutout) == (10, 10, 90, 90)


def test_white_is_white_and_edges_keep_their_colour():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    subject = product((100, 50, 150, 100), icc_profile=profile)
    on_white = np.array(subject.cutout("white", canvas=(200, 200)))
    assert (on_white[15:185, 15:185] == (200, 0, 0)).all()
    on_white[15:185, 15:185] = 255
    assert (on_white == 255).all()
    ball = cv2.circle(np.zeros((200, 300), np.uint8), (150, 100), 40, 1, cv2.FILLED)
    clear = np.asarray(product(ball).cutout(canvas=(300, 300)))
    assert clear[clear[..., 3] > 60, 0].min() > 180
    assert not clear[clear[..., 3] == 0].any()


@pytest.mark.parametrize("background", ["blur", np.full((9, 9, 3), (0, 0, 200), np.uint8)])
def test_a_picture_or_blur_covers_the_canvas(background):
    cutout = product((100, 50, 150, 100)).cutout(background, canvas=(500, 90))
    assert cutout.size == (500, 90)
    assert np.abs(np.asarray(cutout, int)[:, [0, -1]] - (0, 0, 200)).max() <= 2


def test_enlargement():
    assert product((100, 50, 150, 100)).enlargement((200, 400), "75%") == 3
    assert product().enlargement((200, 400)) == 0


@pytest.mark.parametrize("place", [{}, {"trim": True}, {"canvas": (300, 300)}])
def test_a_shadow_lies_under_the_subject_and_fades_before_the_edge(place):
    subject = product((100, 40, 200, 140))
    shadowed = np.asarray(subject.cutout("white", shadow=True, **place), int)
    box = bounds((shadowed == (200, 0, 0)).all(axis=2))
    assert box.size[0] == box.size[1] == (255 if "canvas" in place else 100)
    below = shadowed[box.bottom :, (box.left + box.right) // 2, 0]
    assert below[0] < 200
    assert (np.diff(below) >= 0).all()
    assert (shadowed[[0, -1]] == 255).all()
    assert (shadowed[:, [0, -1]] == 255).all()
    assert (shadowed[: (box.top + box.bottom) // 2, : box.left] == 255).all()


def test_a_subject_cut_at_the_bottom_casts_no_shadow():
    subject = product((100, 100, 150, 200))
    assert subject.cutout(shadow=True).tobytes() == subject.cutout().tobytes()


def test_split_shares_out_one_matte():
    subject, calls = product((20, 20, 60, 60), (62, 30, 200, 150)), []
    matting = subject.segmentation.matting
    subject.segmentation.matting = lambda *arguments: calls.append(1) or matting(*arguments)
    parts = subject.split()
    assert [part.cutout(trim=True).size for part in parts] == [(138, 120), (40, 40)]
    assert np.array_equal(sum(part.alpha() for part in parts), subject.alpha())
    assert len(calls) == 1
    assert product().split() == []


@pytest.mark.parametrize("fill", ["85", "0%", "101%", "-5%", "", "nan", 0, 1.5, None])
def test_bad_fills_are_errors(fill):
    with pytest.raises(SettingError, match="such as 85%"):
        fill_share(fill)


@pytest.mark.parametrize("colour", [(1.0, 1.0, 1.0), (0.2, 0.5, 0)])
def test_a_colour_in_shares_is_refused_rather_than_painted_black(colour):
    with pytest.raises(SettingError, match="looks like 0"):
        product((20, 20, 60, 60)).cutout(colour)


def test_a_canvas_cannot_be_trimmed():
    with pytest.raises(SettingError, match="not both"):
        product((20, 20, 60, 60)).cutout(trim=True, canvas=(9, 9))
