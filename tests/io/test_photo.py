import io
import pickle
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image, ImageCms, ImageOps

import popout
from popout import InputError
from popout.io import decode
from popout.io.photo import Photo
from popout.io.raster import load_into_array


def rgb_of(source):
    return Photo(source).pixels().rgb


def difference(one, other):
    return np.abs(one.astype(float) - other).mean()


def png(width, height, depth, colour_type, rows=b"", transparent=None):
    """A PNG of a kind that Pillow cannot write."""
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))]
    chunks += [(b"tRNS", transparent)] if transparent else []
    chunks += [(b"IDAT", zlib.compress(rows)), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in chunks
    )


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "avif", "tiff", "bmp", "gif"])
def test_every_format_is_read_whatever_its_extension(format, disc, encoded, tmp_path):
    path = tmp_path / "photo.JPG"
    path.write_bytes(encoded(disc[0], format))
    assert difference(rgb_of(path), disc[0]) < 5


def test_all_kinds_of_source_agree(disc, encoded, tmp_path):
    path = tmp_path / "photo.png"
    path.write_bytes(encoded(disc[0]))
    with Image.open(path) as image:
        for source in (path, str(path), path.read_bytes(), image, disc[0]):
            assert np.array_equal(rgb_of(source), disc[0])


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(orientation, format, disc, encoded):
    undo = {6: 8, 8: 6}.get(orientation, orientation)
    stored = Image.fromarray(disc[0][:117, :155])
    stored.getexif()[274] = undo
    stored = np.asarray(ImageOps.exif_transpose(stored))
    tags = Image.Exif()
    tags[274] = orientation
    photo = Photo(encoded(stored, format, exif=tags))
    upright = Photo(disc[0][:117, :155])
    assert photo.size == upright.size
    assert difference(photo.pixels().rgb, upright.pixels().rgb) < 5
    assert difference(photo.reduced(1000), upright.reduced(1000)) < 3
    assert 274 not in photo.pixels().image().getexif()


def test_damaged_exif_leaves_the_picture_readable(disc, encoded):
    assert Photo(encoded(disc[0], "png", exif=b"Exif\0\0nonsense!")).size == (160, 120)


@pytest.mark.parametrize("mode", ["L", "P", "1", "CMYK", "LAB", "LA", "RGBA", "I;16", "F"])
def test_every_mode_gives_the_same_subject(mode, disc, encoded):
    bright = Image.fromarray(
        np.where(disc[1][..., None], (250, 230, 90), disc[0] // 2).astype("u1")
    )
    grey = np.asarray(bright.convert("L"))
    deep = {"I;16": grey * np.uint16(257), "F": grey / np.float32(255)}
    picture = deep[mode] if mode in deep else bright.convert(mode, dither=Image.Dither.NONE)
    mask = popout.detect(encoded(picture, "tiff"), "ft").mask()
    assert (mask == disc[1]).mean() > 0.99


@pytest.mark.parametrize(
    "widen",
    [
        lambda grey: grey * np.uint16(257),
        lambda grey: grey * np.uint16(16),
        lambda grey: grey * np.uint16(64),
        lambda grey: grey * np.uint16(4) + 30000,
        lambda grey: grey * np.int32(257),
        lambda grey: grey * np.int32(8) - 1000,
        lambda grey: grey / np.float32(255),
        lambda grey: grey * np.float32(1),
        lambda grey: grey * np.float32(40) - 3,
    ],
)
def test_deep_data_is_scaled_and_never_clipped(widen, encoded):
    grey = np.arange(256, dtype=np.uint8).reshape(16, 16)
    for source in (widen(grey), encoded(widen(grey), "tiff")):
        assert np.array_equal(Photo(source).reduced(256)[..., 0], grey)
        assert np.count_nonzero(rgb_of(source)[..., 0] == 255) <= 1


def test_deep_data_that_fills_its_type_keeps_its_look(disc):
    assert np.array_equal(rgb_of(disc[0] * np.uint16(257)), disc[0])
    assert np.array_equal(rgb_of(disc[0] // 4 / 255), disc[0] // 4)


def test_twelve_bits_in_a_sixteen_bit_colour_file_are_not_black():
    ramp = np.linspace(0, 4095, 64).astype(">u2").repeat(3)
    photo = Photo(png(64, 1, 16, 2, b"\0" + ramp.tobytes()))
    assert difference(photo.analysed().rgb.ravel(), ramp / 16) < 8


@pytest.mark.parametrize(
    "widen",
    [
        lambda rgb: rgb * np.uint16(257),
        lambda rgb: rgb * np.int32(257),
        lambda rgb: rgb / np.float32(255),
        lambda rgb: rgb.astype(np.float32),
        lambda rgb: png(160, 120, 16, 2, np.insert(rgb.repeat(2, 2).reshape(120, -1), 0, 0, 1)),
    ],
)
def test_a_dark_deep_photo_is_delivered_dark(widen, disc):
    dark = disc[0] // 4
    subject = popout.detect(widen(dark), "ft")
    assert (subject.mask() == disc[1]).mean() > 0.99
    assert np.array_equal(subject.crop("4:3"), dark)
    assert np.array_equal(np.asarray(subject.cutout())[56, 90, :3], dark[56, 90])
    assert np.array_equal(np.asarray(subject.cutout(widen(dark)))[:9], dark[:9])


def test_floats_brighter_than_white_are_neither_clipped_nor_black():
    assert rgb_of(np.float32([[0, 1, 2, 3]]))[0, :, 0].tolist() == [0, 85, 170, 255]


@pytest.mark.parametrize(
    ("depth", "colour_type", "row", "key"),
    [
        (4, 0, b"\x35", b"\0\x03"),
        (8, 0, b"\x03\x33", b"\0\x03"),
        (16, 0, b"\x12\x34\x12\x35", b"\x12\x34"),
        (16, 2, b"\x12\x34" * 3 + b"\x34\x12" * 3, b"\x12\x34" * 3),
    ],
)
def test_a_transparent_colour_is_matched_at_every_depth(depth, colour_type, row, key):
    assert Photo(png(2, 1, depth, colour_type, b"\0" + row, key)).alpha.tolist() == [[0, 255]]


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(16)])
def test_hidden_colour_has_no_effect(scale, disc):
    rgb, mask = disc
    alpha = mask * np.array(np.iinfo(scale.dtype).max, scale.dtype)
    noise = np.random.default_rng(0).integers(0, 256, rgb.shape, np.uint8)
    one, other = (
        Photo(np.dstack([np.where(mask[..., None], rgb, hidden) * scale, alpha]))
        for hidden in (noise, rgb)
    )
    assert np.array_equal(one.reduced(5000), other.reduced(5000))
    assert np.array_equal(one.pixels().rgb, other.pixels().rgb)


def test_a_white_logo_is_analysed_on_black(disc):
    logo = np.dstack([np.full_like(disc[0], 255), disc[1] * np.uint8(255)])
    assert np.array_equal(Photo(logo).reduced(10**6)[..., 0] > 0, disc[1])


def test_a_profile_is_applied_for_analysis_and_kept_for_output(disc, encoded, swapped_profile):
    stored = disc[0][..., [1, 0, 2]]
    photo = Photo(encoded(stored, icc_profile=swapped_profile, dpi=(300, 300)))
    assert difference(photo.reduced(10**6), disc[0]) < 1
    assert np.array_equal(photo.pixels().rgb, stored)
    assert photo.pixels().profile == swapped_profile
    assert photo.pixels().dpi == pytest.approx((300, 300), abs=0.01)


def test_a_profile_that_does_not_describe_rgb_is_not_passed_on(disc, encoded):
    lab = ImageCms.ImageCmsProfile(ImageCms.createProfile("LAB")).tobytes()
    for profile in (lab, b"junk"):
        pixels = Photo(encoded(disc[0], icc_profile=profile)).pixels()
        assert pixels.profile is None
        assert np.array_equal(pixels.rgb, disc[0])


@pytest.mark.parametrize("format", ["gif", "tiff", "webp", "png", "mpo"])
def test_only_the_first_frame_is_read(format, disc, encoded):
    later = [Image.fromarray(255 - disc[0])]
    assert (
        difference(rgb_of(encoded(disc[0], format, save_all=True, append_images=later)), disc[0])
        < 5
    )


@given(st.integers(1, 3000), st.integers(1, 40), st.integers(1, 2000), st.booleans())
def test_the_reduced_photo_is_bounded_and_never_empty(long, short, limit, upright):
    shape = (long, short) if upright else (short, long)
    reduced = Photo(np.zeros(shape, np.uint8)).reduced(limit)
    assert 1 <= reduced.shape[0] * reduced.shape[1] <= limit
    assert reduced.flags.c_contiguous
    assert reduced.flags.writeable


def test_too_many_pixels_are_refused_from_the_header(disc, encoded):
    for side in (16_000, 60_000):
        with pytest.raises(InputError, match="limit of 250 megapixels"):
            Photo(png(side, side, 8, 0))
    for source in (disc[0], encoded(disc[0], "jpeg"), Image.fromarray(disc[0])):
        with pytest.raises(InputError, match=r"limit of 0\.01 megapixels"):
            Photo(source, max_megapixels=0.01)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("format", ["png", "jpeg", "tiff"])
def test_pillows_lower_limit_neither_applies_nor_changes(format, disc, encoded, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert rgb_of(encoded(disc[0], format)).shape == disc[0].shape
    assert Photo(encoded(disc[0], format)).picture((1, 2, 101, 52)).size == (100, 50)
    assert Image.MAX_IMAGE_PIXELS == 100


@pytest.mark.parametrize("format", ["jpeg", "png", "webp", "avif", "tiff", "bmp", "gif"])
def test_a_truncated_file_is_named(format, disc, encoded, tmp_path):
    content = encoded(disc[0], format)
    (tmp_path / "cut").write_bytes(content[: len(content) * 2 // 3])
    with pytest.raises(InputError, match=r"^\S*cut: [^\n]+$"):
        popout.detect(tmp_path / "cut", "ft")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"some text", "not an image"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not an image"),
        (None, "No such file"),
    ],
)
def test_what_is_no_photo_is_named_with_the_cause(content, cause, tmp_path):
    path = tmp_path / "a.jpg"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"a.jpg: .*{cause}"):
        Photo(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("clip.MP4", b"\0\0\0\x18ftypisom\0\0\2\0isommp41", "is a video"),
        ("clip.mov", b"\0\0\0\x14ftypqt  \0\0\2\0qt  ", "is a video"),
        ("logo.svg", b"<svg/>", "export it as PNG"),
    ],
)
def test_a_video_or_a_drawing_is_called_what_it_is(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        Photo(tmp_path / name)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.sampled_from(["jpeg", "png", "gif", "bmp", "webp"]), st.integers(0), st.integers(0, 255))
def test_a_changed_byte_gives_a_photo_or_an_input_error(format, place, value):
    buffer = io.BytesIO()
    Image.radial_gradient("L").resize((16, 16)).save(buffer, format)
    content = bytearray(buffer.getvalue())
    content[place % len(content)] = value
    try:
        assert Photo(bytes(content), max_megapixels=1).reduced(100).shape[2] == 3
    except InputError as error:
        assert "\n" not in str(error)


def test_arrays_may_be_strided_or_read_only_and_are_neither_changed_nor_shared(disc):
    rgba = np.dstack([disc[0], disc[1] * np.uint8(255)])
    for array in (disc[0][::2, ::-1], np.asfortranarray(disc[0]), disc[0][..., 0], rgba):
        before = array.copy()
        array.flags.writeable = False
        subject = popout.detect(array, "ft")
        assert np.array_equal(subject.map, popout.detect(before, "ft").map)
        assert np.array_equal(array, before)
        assert not np.shares_memory(subject.photo.pixels().rgb, array)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.full((4, 4), np.nan), "NaN"),
        (np.full((4, 4, 3), np.inf), "infinite"),
        (np.zeros((3, 8, 8)), "shape"),
        (np.zeros(8), "shape"),
        (np.zeros((0, 8, 3)), "no pixels"),
        (np.zeros((4, 4), complex), "complex"),
        (None, "NoneType"),
    ],
)
def test_bad_arrays_are_clear_errors(source, cause):
    with pytest.raises(InputError, match=cause):
        Photo(source)


@pytest.mark.parametrize("format", ["gif", "png", "webp", "avif", "tiff"])
def test_the_frames_of_a_file_are_counted(format, tmp_path):
    first, *others = (Image.new("RGB", (16, 16), colour) for colour in ("red", "lime", "blue"))
    first.save(tmp_path / "many", format, save_all=True, append_images=others)
    first.save(tmp_path / "one", format)
    assert Photo(tmp_path / "many").frames == Photo((tmp_path / "many").read_bytes()).frames == 3
    assert Photo(tmp_path / "many").pixels().rgb[0, 0].argmax() == 0
    assert Photo(tmp_path / "one").frames == 1


def test_a_cameras_preview_is_no_frame(tmp_path):
    photo = Image.new("RGB", (16, 16))
    photo.save(tmp_path / "a.jpg", "mpo", save_all=True, append_images=[photo.reduce(2)])
    assert Photo(tmp_path / "a.jpg").frames == Photo(photo).frames == 1


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("box", [(300, 0, 1001, 803), (990, 800, 1001, 803)])
def test_a_part_of_a_large_jpeg_is_an_ordinary_picture(mode, box, disc, encoded):
    large = Image.fromarray(disc[0]).resize((1001, 803)).convert(mode)
    photo = Photo(encoded(large, "jpeg", dpi=(300, 300)))
    picture, expected = photo.picture(box), photo.pixels().part(box).image()
    assert picture == expected == pickle.loads(pickle.dumps(picture))
    assert picture.info["dpi"] == (300, 300)
    picture.putalpha(7)
    assert picture.getpixel((0, 0)) == (*expected.getpixel((0, 0)), 7)
    assert photo.picture(box) == expected


def smooth_jpeg(size, orientation=1, **options):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    patches = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    Image.fromarray(patches).resize(size).save(file, "jpeg", exif=exif, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("size", "scale"), [((1000, 800), 2), ((1001, 803), 2), ((1003, 801), 2), ((2001, 1603), 4)]
)
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_middling_jpeg_is_decoded_once_for_its_preview_and_crop(
    monkeypatch, size, scale, orientation
):
    jpeg, decodings = smooth_jpeg(size, orientation, progressive=scale > 2), []
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(jpeg)))
    monkeypatch.setattr(
        "popout.io.decode.load_into_array",
        lambda image: decodings.append(image.size) or load_into_array(image),
    )
    photo, box = Photo(jpeg), (10, 20, 700, 790)
    preview = photo.preview()
    assert np.array_equal(photo.picture(box), upright.crop(box))
    assert decodings == [size]
    assert preview.size == (round(upright.width / scale), round(upright.height / scale))
    monkeypatch.setattr("popout.io.decode.Jpeg._is_worth_keeping", lambda *_: False)
    assert difference(preview.rgb, Photo(jpeg).preview().rgb) < 1


@pytest.mark.parametrize(
    ("mode", "options"),
    [("RGB", {}), ("RGB", {"subsampling": 0, "restart_marker_rows": 1}), ("L", {}), ("CMYK", {})],
)
def test_a_progressive_jpeg_is_the_same_at_an_eighth_without_its_fine_scans(mode, options):
    noise = np.random.default_rng(0).integers(0, 256, (240, 320, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(noise).convert(mode).save(file, "jpeg", progressive=True, **options)
    jpeg, expected = file.getvalue(), Image.open(file)
    expected.draft(None, (40, 30))
    assert len(decode._without_fine_scans(jpeg, Image.open(io.BytesIO(jpeg)))) < 0.9 * len(jpeg)
    small = decode.decode_or_defer(jpeg, 1).decode((40, 30)).values
    assert np.array_equal(small, expected.convert("L" if mode == "L" else "RGB"))
    with pytest.raises(InputError, match="truncated"):
        decode.decode_or_defer(jpeg[:-100], 1).decode((40, 30))


def test_a_kept_decoding_is_neither_pickled_nor_changed_through_a_crop():
    jpeg = smooth_jpeg((1000, 800))
    photo = Photo(jpeg)
    photo.preview()
    assert len(pickle.dumps(photo)) < 2 * len(jpeg)
    photo.picture((0, 0, 900, 800)).paste("red", (0, 0, 900, 800))
    assert np.array_equal(photo.pixels().rgb, Image.open(io.BytesIO(jpeg)))
