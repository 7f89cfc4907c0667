"""Files whose headers understate what they cost, and the limit among threads."""

import io
import struct
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import AvifImagePlugin, Image, PngImagePlugin

import popout
from popout.errors import InputError, TooLargeError
from popout.io.decode import check_header, check_upload
from popout.io.limits import without_pillows_limit
from popout.io.photo import Photo

COMMON = ["jpeg", "png", "webp", "avif", "tiff", "bmp", "gif"]


def tiled_tiff(side, tile):
    data = zlib.compress(bytes(tile * tile))
    tags = {256: side, 257: side, 258: 8, 259: 8, 262: 1, 322: tile, 323: tile}
    tags |= {324: 8 + 2 + 12 * 9 + 4, 325: len(data)}
    table = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<IH", 8, len(tags)) + table + bytes(4) + data


@pytest.mark.parametrize("wrapper", ["ico", "icns", "gif", "tiff"])
def test_a_large_picture_inside_a_small_one_is_never_decoded(wrapper, encoded, monkeypatch):
    png = encoded(Image.new("1", (3000, 3000)))
    content = {
        "ico": struct.pack("<3H4B2H2I", 0, 1, 1, 16, 16, 0, 0, 1, 32, len(png), 22) + png,
        "icns": struct.pack(">4sI4sI", b"icns", len(png) + 16, b"ic07", len(png) + 8) + png,
        "gif": b"GIF89a\1\0\1\0\0\0\0," + struct.pack("<4HB", 0, 0, 3000, 3000, 0) + b"\2\0;",
        "tiff": tiled_tiff(16, 3008),
    }[wrapper]
    monkeypatch.setattr(PngImagePlugin.PngImageFile, "load", lambda _: pytest.fail("decoded"))
    with pytest.raises(TooLargeError, match=r"300\dx300\d is larger than the limit of 1 mega"):
        Photo(content, max_megapixels=1)


def test_ordinary_tiles_may_exceed_a_small_limit():
    assert Photo(tiled_tiff(16, 256), max_megapixels=0.001).size == (16, 16)


def test_a_side_has_a_limit_of_its_own(encoded):
    with pytest.raises(TooLargeError, match="side of over 1,000,000"):
        Photo(encoded(Image.new("1", (1_000_001, 1))))


def test_a_prior_is_held_to_the_limit(disc):
    with pytest.raises(TooLargeError, match="320x240"):
        popout.refine(disc[0], np.zeros((240, 320)), max_megapixels=0.02)


def test_postscript_wrapped_in_iptc_does_not_reach_ghostscript():
    postscript = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n%%EndComments\n"
    fields = [
        (3, 60, b"\1\0"),
        (3, 20, b"\1"),
        (3, 30, b"\1"),
        (3, 120, b"\5"),
        (8, 10, postscript),
    ]
    content = b"".join(struct.pack(">3BH", 28, *tag, len(body)) + body for *tag, body in fields)
    with pytest.raises(InputError, match="not an image"):
        Photo(content)


def test_a_slow_decode_neither_stalls_other_threads_nor_lifts_their_limit(
    disc, encoded, monkeypatch
):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    content, started, finish = encoded(disc[0]), threading.Event(), threading.Event()
    slow = Image.fromarray(disc[0])
    slow.load = lambda: (started.set(), finish.wait(60))
    with ThreadPoolExecutor(2) as pool:
        pool.submit(Photo, slow)
        started.wait(60)
        try:
            assert pool.submit(Photo, content).result(30).size == (160, 120)
            with pytest.raises(Image.DecompressionBombError):
                Image.open(io.BytesIO(content))
        finally:
            finish.set()


def test_other_threads_keep_their_limit_while_a_header_is_read(disc, encoded, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    content = encoded(disc[0], "jpeg")
    with without_pillows_limit(), ThreadPoolExecutor(1) as pool:
        assert Image.open(io.BytesIO(content)).size == (160, 120)
        refusal = pool.submit(Image.open, io.BytesIO(content)).exception()
    assert isinstance(refusal, Image.DecompressionBombError)


def test_decoders_have_no_more_threads_than_opencv(disc, encoded, monkeypatch):
    content, asked, decoder = encoded(disc[0], "avif"), [], AvifImagePlugin._avif.AvifDecoder

    def watched(data, codec, threads):
        asked.append((threads, pillow_heif.options.DECODE_THREADS))
        return decoder(data, codec, threads)

    monkeypatch.setattr(cv2, "getNumThreads", lambda: 3)
    monkeypatch.setattr(AvifImagePlugin._avif, "AvifDecoder", watched)
    Photo(content)
    assert asked == [(3, 3)]


def test_nothing_changes_for_other_users_of_pillow(disc, encoded, heic, tmp_path):
    (tmp_path / "a.heic").write_bytes(heic(disc[0]))
    (tmp_path / "a.avif").write_bytes(encoded(disc[0], "avif"))
    (tmp_path / "a.jpg").write_bytes(encoded(disc[0], "jpeg"))
    script = """
import copy
from PIL import AvifImagePlugin, Image, ImageFile
from pillow_heif import options

def state():
    modules = (Image, ImageFile, AvifImagePlugin, options)
    return [{name: copy.copy(value) if isinstance(value, dict | list) else value
             for name, value in vars(each).items() if not name.startswith("__")}
            for each in modules]

Image.preinit()
Image.init()
before = state()
from popout.io.formats import extensions
from popout.io.limits import without_pillows_limit
from popout.io.photo import Photo
assert ".heic" in extensions()
assert Photo("a.heic").size == Photo("a.avif").size == Photo("a.jpg").size == (160, 120)
assert state() == before
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_webp_above_pillows_own_limit_is_refused_by_name(disc, encoded, monkeypatch):
    def refuse(*_):
        raise Image.DecompressionBombError

    content = encoded(disc[0], "webp")
    monkeypatch.setitem(Image.OPEN, "WEBP", (refuse, None))
    with pytest.raises(TooLargeError, match="Pillow's limit of 179 megapixels"):
        Photo(content)


def test_an_avif_with_the_general_brand_is_not_taken_for_heic(disc, encoded):
    assert Photo(encoded(disc[0], "avif").replace(b"ftypavif", b"ftypmif1")).size == (160, 120)


def test_a_heic_with_the_general_brand_is_not_taken_for_avif(data):
    content = (data / "formats" / "pillow" / "hopper.heif").read_bytes()
    assert Photo(content[:8] + b"mif1" + content[12:]).size == (128, 128)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(["jpeg", "png", "webp"]), st.binary(max_size=40))
@example("png", b"\1")
def test_damaged_tags_never_spoil_a_picture(format, tags):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8)).save(buffer, format, exif=b"Exif\0\0II*\0" + tags)
    assert Photo(buffer.getvalue()).pixels().size == (8, 8)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("format", COMMON)
def test_no_start_of_a_file_is_misjudged(format, disc, encoded):
    content = encoded(disc[0], format)
    for length in (*range(64), *range(64, len(content), 499)):
        check_header(content[:length], 0.02)
        try:
            assert not check_header(content[:length], 0.019)
        except TooLargeError as error:
            assert "160x120" in str(error)
    assert check_header(content, 0.02)
    check_upload(content, 0.02)
    with pytest.raises(TooLargeError):
        check_header(content if format in ("webp", "avif") else content[:1000], 0.019)


def test_an_upload_may_not_be_of_a_kind_whose_cost_is_unbounded(disc, encoded):
    with pytest.raises(InputError, match="not JPEG, PNG"):
        check_upload(encoded(disc[0], "jpeg2000"), 1)
    progressive = encoded(disc[0], "jpeg", progressive=True)
    check_upload(progressive, 1)
    last_scan = progressive[progressive.rindex(b"\xff\xda") : -2]
    with pytest.raises(InputError, match="100 scans"):
        check_upload(progressive[:-2] + 100 * last_scan + progressive[-2:], 1)
