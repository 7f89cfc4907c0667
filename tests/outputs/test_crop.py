import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageOps

import popout
from popout import SettingError
from popout.outputs.faces import Faces
from popout.outputs.framing import STRAY_SHARE, Layout
from popout.outputs.geometry import aspect_ratio, pixel_size
from tests.subjects import with_map


def boxes(shape, *parts):
    mask = np.zeros(shape, bool)
    for left, top, right, bottom in parts:
        mask[top:bottom, left:right] = True
    return mask


def test_a_subject_that_fits_is_centred_as_far_as_the_photo_allows(subject_of):
    assert subject_of(boxes((100, 300), (180, 20, 220, 80))).crop_box("1:1") == (150, 0, 250, 100)
    assert subject_of(boxes((100, 300), (270, 20, 300, 80))).crop_box("1:1") == (200, 0, 300, 100)


def test_of_two_far_objects_the_larger_is_kept_whole(subject_of):
    box = subject_of(boxes((100, 400), (10, 40, 40, 60), (300, 20, 380, 80))).crop_box("1:1")
    assert box.left <= 300
    assert box.right >= 380


@pytest.mark.parametrize("aspect", ["1:1", "16:9", "3:1"])
def test_a_standing_figure_keeps_its_head(aspect, subject_of):
    figure = boxes((400, 200), (85, 40, 115, 90), (55, 90, 145, 400))
    assert 30 <= subject_of(figure).crop_box(aspect).top <= 40
    assert subject_of(figure).crop_box(aspect, favour_top=False).top >= 90


def test_a_thin_mast_is_not_worth_the_whole_ship(subject_of):
    ship = boxes((400, 200), (99, 10, 101, 300), (20, 300, 180, 380))
    assert subject_of(ship).crop_box("16:9").bottom >= 370


@given(st.integers(0, 999), st.integers(1, 29))
def test_sideways_the_window_keeps_as_much_as_any(seed, width):
    weights = np.random.default_rng(seed).random((10, 30), np.float32) ** 8
    box = Layout((30, 10), weights > 0, weights, Faces()).largest_window(width / 10, True)
    best = max(weights[:, left : left + width].sum() for left in range(31 - width))
    assert weights[:, box.left : box.right].sum() >= best - STRAY_SHARE * weights.sum()


@given(st.integers(1, 90), st.integers(1, 90), st.floats(0.02, 50), st.booleans(), st.integers(0))
def test_every_box_lies_in_the_photo_and_has_the_aspect(width, height, ratio, tight, seed):
    random = np.random.default_rng(seed)
    (left, right), (top, bottom) = (np.sort(random.integers(0, n + 1, 2)) for n in (width, height))
    mask = boxes((height, width), (left, top, right, bottom))
    box = with_map(mask, mask.astype(np.float32)).crop_box(ratio, tight=tight)
    assert 0 <= box.left < box.right <= width
    assert 0 <= box.top < box.bottom <= height
    assert abs(box.size[0] - ratio * box.size[1]) <= max(1, ratio)
    assert tight or box.size[0] == width or box.size[1] == height


def test_tight_frames_the_subject(subject_of):
    subject = subject_of(boxes((200, 300), (100, 50, 140, 150)))
    assert subject.crop_box(tight=True, margin=0) == (100, 50, 140, 150)
    assert subject.crop_box(tight=True) == (95, 45, 145, 155)
    assert subject.crop_box("1:1", tight=True, margin=10) == (60, 40, 180, 160)
    assert subject.crop_box("4:1", tight=True) == subject.crop_box("4:1")


def test_the_picture_is_the_box_and_a_size_never_distorts_it(subject_of):
    subject = subject_of(boxes((100, 300), (180, 20, 220, 80)))
    assert np.array_equal(subject.crop("1:1"), subject.photo.pixels().rgb[:, 150:250])
    assert subject.crop("9:16", size="1080x1920").size == (1080, 1920)
    assert subject.crop(size=(1201, 629)).size == (1201, 629)
    assert subject.crop("2:1", size=(50, 50)).size == (50, 25)


@pytest.mark.parametrize("aspect", ["9:16", "9x16", "9/16", "0.5625", 0.5625, (9, 16)])
def test_ways_to_write_an_aspect(aspect):
    assert aspect_ratio(aspect) == 0.5625


@pytest.mark.parametrize(
    "text", ["", "wide", "0:1", "1:0", "-1:-1", "1:2:3", "nan", "inf:1", "0x9"]
)
def test_bad_aspects_and_sizes_are_errors(text):
    for parse in (aspect_ratio, pixel_size):
        with pytest.raises(SettingError):
            parse(text)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_crops_of_a_jpeg_match_those_of_its_decoded_pixels(orientation):
    grain = np.random.default_rng(0).integers(0, 256, (40, 55, 3), np.uint8)
    tags, file = Image.Exif(), io.BytesIO()
    tags[ExifTags.Base.Orientation] = orientation
    Image.fromarray(grain).resize((1651, 1303)).save(file, "jpeg", exif=tags, quality=95)
    subject = popout.detect(file.getvalue(), "center")
    upright = ImageOps.exif_transpose(Image.open(file))
    full = subject.crop("3:2", tight=True)
    assert np.array_equal(full, upright.crop(subject.crop_box("3:2", tight=True)))
    whole = full.resize((60, 40), Image.Resampling.LANCZOS)
    small = subject.crop(size="60x40", tight=True)
    assert np.abs(np.subtract(small, whole, dtype=int)).mean() < 2
