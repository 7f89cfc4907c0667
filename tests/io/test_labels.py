"""Masks as labelling tools save them."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from popout import InputError, SettingError
from popout.errors import AmbiguousError
from popout.io.labels import Reading
from popout.io.masks import Labels, mask_of, read_map, read_mask
from popout.io.photo import Photo

CLASSES = np.zeros((60, 80), np.uint8)
CLASSES[8:52, 8:72] = 255
CLASSES[10:50, 10:30], CLASSES[10:50, 30:70] = 8, 15
CAT, BOTH, OUTLINE = CLASSES == 8, np.isin(CLASSES, (8, 15)), CLASSES == 255
VOC = {8: (64, 0, 0), 7: (128, 128, 128), 15: (192, 128, 128), 255: (224, 224, 192)}


def voc(indices):
    image = Image.fromarray(indices)
    image.putpalette([level for index in range(256) for level in VOC.get(index, (0, index, 0))])
    return image


def chosen(source, classes):
    return read_mask(Labels((source,), Reading.of(classes)))


def painted(ground, cat, other):
    return np.uint8(np.where(CAT[..., None], cat, np.where(BOTH[..., None], other, ground)))


FORMS = {
    "indices": (CLASSES * BOTH, 8),
    "indices and void": (CLASSES, "8"),
    "16-bit indices and void": (CLASSES.astype(np.uint16), 8),
    "instance numbers": (CLASSES * BOTH * np.uint16(125), 1000),
    "high indices": (CLASSES * BOTH * np.uint8(13), 104),
    "palette": (voc(CLASSES * BOTH), 8),
    "palette and void": (voc(CLASSES), "64,0,0"),
    "palette as colours": (voc(CLASSES).convert("RGB"), "64, 0, 0"),
    "dark and light colours": (painted(0, (0, 0, 64), (250, 250, 55)), "0,0,64"),
    "colours on nothing": (np.dstack([painted(9, 9, (0, 99, 0)), BOTH * np.uint8(255)]), "9,9,9"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_class_but_0_is_the_subject_unless_one_is_chosen(form, encoded):
    picture, cat = FORMS[form]
    for source in (picture, encoded(picture)):
        assert np.array_equal(read_mask(source), BOTH)
        assert np.array_equal(chosen(source, cat), CAT)


def test_arrays_of_any_type_hold_classes():
    for dtype in (np.int64, np.float32):
        assert np.array_equal(read_mask(CLASSES.astype(dtype)), BOTH)
        assert np.array_equal(chosen(CLASSES.astype(dtype), [np.int64(8), 15]), BOTH)


def test_one_class_in_a_void_outline():
    assert np.array_equal(read_mask(np.where(BOTH, 1, CLASSES)), BOTH)
    assert np.array_equal(read_mask(voc(np.where(BOTH, 8, CLASSES))), BOTH)
    assert not read_mask(voc(CLASSES * OUTLINE)).any()


def test_a_grey_class_of_a_palette_keeps_its_number():
    assert np.array_equal(chosen(voc(CAT * np.uint8(7)), 7), CAT)


@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_the_order_of_an_optimised_palette_does_not_matter(mode):
    image = Image.fromarray(np.uint8(~CAT))
    image.putpalette([255, 255, 255, 0, 0, 0] if mode == "L" else [255, 0, 0, 0, 0, 0])
    assert np.array_equal(read_mask(image), CAT)


@pytest.mark.parametrize(
    ("picture", "labels", "subject"),
    [
        (np.uint8(2 - BOTH), "label 1, label 2", 1),
        (np.uint8(np.where(BOTH, 127, 255)), "label 127, label 255", 127),
        (np.uint8(1 + BOTH + CAT), "label 1, label 2, label 3", [2, 3]),
        (np.uint8(np.where(BOTH, 100, CLASSES)), "label 100, label 255", 100),
        (painted(255, (0, 0, 255), (0, 0, 255)), "colour 0,0,255, colour 255,255,255", "0,0,255"),
    ],
)
def test_an_ambiguous_mask_lists_its_labels(picture, labels, subject):
    with pytest.raises(AmbiguousError, match=f"{labels};.*--class"):
        read_mask(picture)
    assert np.array_equal(chosen(picture, subject), BOTH)


@pytest.mark.parametrize("colour", [(255, 255, 255), (200, 30, 30)])
@pytest.mark.parametrize("format", ["png", "jpeg", "webp", "avif", "gif"])
def test_soft_edges_and_ringing_are_no_classes(colour, format, disc, encoded):
    soft = cv2.GaussianBlur(np.float32(disc[1]), (0, 0), 1.5)
    content = encoded(np.uint8(soft[..., None] * colour), format)
    assert (read_mask(content) != disc[1]).sum() < 60
    assert (chosen(content, 0) == disc[1]).sum() < 60


def test_stray_specks_do_not_make_white_a_void():
    mask = BOTH * np.uint8(255)
    mask[0, :3] = 1, 2, 1
    assert np.array_equal(read_mask(mask), BOTH)


@pytest.mark.parametrize("alpha", [254, 0])
def test_a_mask_that_is_all_but_opaque_is_read_by_its_colours(alpha):
    rgba = np.dstack([CAT * np.uint8(255)] * 3 + [np.full(CAT.shape, 255, np.uint8)])
    rgba[0, 0, 3] = alpha
    assert np.array_equal(read_mask(rgba), CAT)
    assert np.array_equal(read_map(rgba), CAT)


def test_a_cutout_that_nearly_fills_its_frame_is_read_by_its_alpha(disc):
    alpha = np.full(disc[1].shape, 255, np.uint8)
    alpha[:5, :5] = 0
    assert np.array_equal(read_mask(np.dstack([disc[0], alpha])), alpha > 0)


def test_class_0_reads_an_inverted_mask():
    for inverted in (~CAT, ~CAT * np.uint8(255), np.float32(~CAT)):
        assert np.array_equal(chosen(inverted, 0), CAT)


def test_a_class_that_cannot_be_meant_is_refused():
    for classes in ("1,2", "300,0,0", -1, 1.5, [None], ""):
        with pytest.raises(SettingError, match="a class is one number"):
            Reading.of(classes)
    with pytest.raises(SettingError, match="'upright' or 'stored'"):
        Reading.of((), "sideways")
    with pytest.raises(InputError, match="R,G,B"):
        chosen(voc(CLASSES).convert("RGB"), 8)


@pytest.mark.parametrize("format", ["jpeg", "tiff"])
@pytest.mark.parametrize("square", [False, True])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_mask_follows_its_photos_turn_or_asks(orientation, square, format, disc, encoded):
    rgb, stored = (picture[:, :120] if square else picture for picture in disc)
    tags = Image.Exif()
    tags[274] = orientation
    photo = Photo(encoded(rgb, format, exif=tags))
    tagged = Image.fromarray(stored)
    tagged.getexif()[274] = orientation
    upright = np.asarray(ImageOps.exif_transpose(tagged))
    for drawn, mask in {"stored": stored, "upright": upright}.items():
        assert np.array_equal(
            mask_of(photo, Labels((mask,), Reading.of((), drawn))).pixels, upright
        )
        if orientation > 4 and not square:
            assert np.array_equal(mask_of(photo, mask).pixels, upright)
        else:
            with pytest.raises(AmbiguousError, match="--mask-orientation"):
                mask_of(photo, mask)
    assert np.array_equal(mask_of(photo, encoded(stored, exif=tags)).pixels, upright)
    assert not mask_of(photo, upright & False).pixels.any()


@pytest.mark.parametrize("digits", [19, 5000])
def test_a_class_number_that_no_mask_can_hold_is_refused(digits):
    with pytest.raises(SettingError, match="a class is one number"):
        Reading.of("9" * digits)
