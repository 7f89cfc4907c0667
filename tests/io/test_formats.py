"""Files written by other programs, each checked against another encoding of its picture."""

import numpy as np
import pytest
from PIL import Image

import popout
from popout.io.folders import scan
from popout.io.photo import Photo


def look(path, mode="RGB"):
    image = Image.fromarray(Photo(path).reduced(200_000)).convert(mode)
    return np.asarray(image.resize((16, 16), Image.Resampling.BOX), float)


def test_every_file_gives_a_valid_result(data):
    paths = list(scan(data / "formats"))
    assert len(paths) == 104
    for path in paths:
        subject = popout.detect(path, "ft")
        assert subject.map.shape[::-1] == subject.photo.size == subject.photo.pixels().size, path
        assert 0 <= subject.map.min() <= subject.map.max() <= 1, path
        assert subject.crop("1:1").size == (min(subject.photo.size),) * 2, path


@pytest.mark.parametrize(
    ("pattern", "reference", "mode", "tolerance"),
    [
        ("exif-orientation/Portrait_?.jpg", "exif-orientation/Portrait_1.jpg", "RGB", 1),
        ("pillow/hopper.[abghijLw]*", "pillow/hopper.png", "RGB", 3),
        ("pillow/hopper_[lo]*", "pillow/hopper.png", "RGB", 3),
        ("pillow/hopper_gray.jpg", "pillow/hopper.png", "L", 3),
        ("pillow/hopper*.p[fg]m", "pillow/hopper.png", "L", 3),
        ("pillow/*cmyk*", "pillow/pil_sample_rgb.jpg", "RGB", 4),
        ("pillow/tiff_16bit_RGB.tiff", "pillow/tiff_16bit_RGB_target.png", "RGB", 0),
        ("pillow/16bit.MM.cropped.tif", "pillow/16bit.cropped.tif", "L", 0),
        ("pillow/pil123p.png", "pillow/pil123rgba.png", "RGB", 3),
        ("pngsuite/tb*", "pngsuite/tp1n3p08.png", "L", 16),
    ],
)
def test_encodings_of_one_picture_look_alike(pattern, reference, mode, tolerance, data):
    paths = list((data / "formats").glob(pattern))
    assert paths
    expected = look(data / "formats" / reference, mode)
    for path in paths:
        assert np.abs(look(path, mode) - expected).mean() <= tolerance, path


def test_every_kind_of_transparent_colour_clears_the_same_corner(data):
    for path in (data / "formats" / "pngsuite").glob("tb*"):
        alpha = Photo(path).alpha
        assert (alpha[0, 0], alpha[16, 16]) == (0, 255), path


@pytest.mark.parametrize("name", ["12in16bit.tif", "16bit.cropped.tif"])
def test_part_filled_files_are_analysed_by_their_own_range(name, data):
    rgb = Photo(data / "formats" / "pillow" / name).analysed().rgb
    assert (rgb.min(), rgb.max()) == (0, 255)
