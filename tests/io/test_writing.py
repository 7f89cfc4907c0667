import errno
import io
import os

import numpy as np
import pytest
from PIL import Image

import popout
from popout import InputError, PopoutError
from popout.io.encode import encode
from popout.io.photo import Photo, Pixels
from popout.storage.writing import named_file, write_named_file


@pytest.mark.parametrize("format", ["png", "webp", "avif", "jpeg"])
def test_outputs_keep_profile_and_dpi_but_no_other_tags(format, disc, encoded, swapped_profile):
    tags = Image.Exif()
    tags[271] = "secret camera"
    tags.get_ifd(0x8825)[2] = (51.0, 30.0, 0.0)
    stored = disc[0][..., [1, 0, 2]]
    file = encoded(stored, "jpeg", exif=tags, icc_profile=swapped_profile, dpi=(300, 300))
    subject = popout.detect(file, "ft")
    for picture in (subject.cutout("red"), subject.crop("1:1", size=(50, 50))):
        content = encode(picture, format)
        written = Image.open(io.BytesIO(content))
        assert written.format == format.upper()
        assert written.info["icc_profile"] == swapped_profile
        assert Photo(content).pixels().dpi == pytest.approx((300, 300), abs=0.01)
        assert not written.getexif().get_ifd(0x8825)
        assert b"secret" not in content
    # The background is red as a viewer shows it, not as the file stores it.
    corner = Photo(encode(subject.cutout("red"), format)).reduced(10**6)[0, 0].tolist()
    assert corner == pytest.approx((255, 0, 0), abs=8)


@pytest.mark.parametrize("format", ["png", "webp", "avif"])
def test_a_mask_is_exact(format, disc):
    content = encode(Image.fromarray(disc[1] * np.uint8(255)), format)
    assert np.array_equal(Photo(content).pixels().rgb[..., 0], disc[1] * 255)


def test_what_a_format_cannot_hold_is_an_error():
    with pytest.raises(InputError, match="--background"):
        encode(Image.new("RGBA", (2, 2)), "jpeg")
    with pytest.raises(InputError, match="16383"):
        encode(Image.new("RGB", (20_000, 1)), "webp")
    with pytest.raises(InputError, match="32768"):
        encode(Image.new("RGB", (1, 32_769)), "avif")
    with pytest.raises(InputError, match="colour profile"):
        encode(Pixels(np.zeros((2, 2, 3), np.uint8), profile=bytes(17_000_000)).image(), "jpeg")


def test_an_encoder_that_gives_up_is_one_line():
    with pytest.raises(InputError, match="cannot be written as avif"):
        encode(Image.new("RGB", (2, 2)), "avif", quality=101)


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "new" / "a.png"
    write_named_file(path, b"old")
    with pytest.raises(KeyboardInterrupt), named_file(path) as file:
        file.write(b"half")
        file.flush()
        assert path.read_bytes() == b"old"
        raise KeyboardInterrupt
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_a_full_disk_is_named_and_leaves_the_earlier_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    write_named_file(tmp_path / "a.png", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(PopoutError, match=r"a\.png.*No space"):
        write_named_file(tmp_path / "a.png", b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_only_plain_files_are_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PopoutError, match="not a plain file"):
        write_named_file(tmp_path / "pipe", b"")
