import io
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import GifImagePlugin, Image, ImageCms

from popout.errors import InputError, TooLargeError
from popout.io.clips import Frame, is_clip, open_clip
from popout.io.clips.animation import Animation
from popout.io.clips.palettes import CLEAR, paletted
from popout.io.clips.patches import of_apng, png_chunk
from popout.io.clips.writing import clip_writer
from tests.films import animation, difference, frames_of, pillow_frames, rolling

FORMATS = ["GIF", "PNG", "WEBP", "AVIF"]
RED, GREEN, BLUE, NOTHING = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), None


def gif_of(*patches):
    """A row of four pixels. A patch is its left edge, its colours, and its disposal."""
    content = struct.pack("<6s2H3B", b"GIF89a", 4, 1, 0, 0, 0)
    for left, colours, disposal in patches:
        image = Image.fromarray(np.array([[*range(len(colours))]], np.uint8))
        image.putpalette([level for colour in colours for level in (colour or RED)[:3]])
        clear = {"transparency": colours.index(NOTHING)} if NOTHING in colours else {}
        options = {"include_color_table": 1, "disposal": disposal, "duration": 50, **clear}
        content += b"".join(GifImagePlugin.getdata(image, (left, 0), **options))
    return content + b";"


def rows_of(content):
    rows = [Image.fromarray(frame.pixels).convert("RGBA") for frame in frames_of(content)]
    return [[tuple(p) if p[3] else NOTHING for p in np.array(row)[0].tolist()] for row in rows]


def rewritten(content, format, change=Image.fromarray):
    file = io.BytesIO()
    with open_clip(content) as clip, clip_writer(file, format, clip, 90) as writer:
        for frame in clip.frames():
            writer.add(change(frame.pixels), frame)
    return file.getvalue()


@pytest.mark.parametrize("format", FORMATS)
def test_frames_come_with_their_uneven_times(format):
    frames, _ = rolling(4)
    content = animation(frames, format, duration=[20, 300, 50, 70], lossless=True, speed=10)
    read = frames_of(content)
    assert is_clip(content)
    assert [each.time for each in read] == [0, 0.02, 0.32, 0.37]
    assert [each.duration for each in read] == [0.02, 0.3, 0.05, 0.07]
    assert difference([each.pixels for each in read], frames).mean() <= 3 * (format == "AVIF")


def test_frames_of_no_duration_last_as_long_as_in_a_browser():
    read = frames_of(animation(rolling(3)[0], duration=[0, 10, 20]))
    assert [each.duration for each in read] == [0.1, 0.1, 0.02]


def test_a_gifs_patches_have_their_own_palettes_and_disposals():
    keep, clear, restore, unspecified = 1, 2, 3, 0
    content = gif_of(
        (0, [RED] * 4, keep),
        (1, [GREEN, NOTHING], restore),
        (2, [BLUE, BLUE], clear),
        (0, [GREEN], unspecified),
        (3, [BLUE, GREEN], keep),
    )
    assert rows_of(content) == [
        [RED, RED, RED, RED],
        [RED, GREEN, RED, RED],
        [RED, RED, BLUE, BLUE],
        [GREEN, RED, NOTHING, NOTHING],
        [GREEN, RED, NOTHING, BLUE],
    ]


def test_an_apngs_default_image_is_no_frame_and_does_not_show_through():
    poster, first, second = (Image.new("RGBA", (4, 1), fill) for fill in (GREEN, 0, 0))
    first.putpixel((0, 0), RED)
    second.putpixel((0, 0), (0, 0, 255, 128))
    content = animation([poster, first, second], "PNG", default_image=True, blend=1, duration=50)
    assert rows_of(content) == [[RED] + [NOTHING] * 3, [(127, 0, 128, 255)] + [NOTHING] * 3]
    assert not is_clip(animation([poster, first], "PNG", default_image=True))


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
def test_an_orientation_turns_every_frame(format):
    frames, tags = rolling(2)[0], Image.Exif()
    tags[0x112] = 6
    read = frames_of(animation(frames, format, exif=tags, lossless=True))
    assert np.array_equal([each.pixels for each in read], np.rot90(frames, -1, (1, 2)))


@pytest.mark.parametrize("format", ["TIFF", "MPO"])
def test_pages_and_views_are_no_clip(format):
    assert not is_clip(animation(rolling(3)[0], format))


@pytest.mark.parametrize("format", [*FORMATS, "JPEG"])
def test_a_still_picture_is_no_clip(format, tmp_path):
    Image.fromarray(rolling(1)[0][0]).save(tmp_path / "a", format)
    assert not is_clip(tmp_path / "a")


@pytest.mark.parametrize("format", ["gif", "png", "webp"])
@pytest.mark.parametrize(("stated", "plays"), [({}, 1), ({"loop": 0}, 0), ({"loop": 2}, 3)])
def test_writing_keeps_pixels_timing_and_looping(format, stated, plays):
    frames, _ = rolling(3)
    content = rewritten(animation(frames, duration=[20, 1500, 70], **stated), format)
    pixels, durations = zip(*pillow_frames(content, "RGB"), strict=True)
    assert durations == (20, 1500, 70)
    assert difference(pixels, frames).mean() <= 2 * (format == "webp")
    loop = Image.open(io.BytesIO(content)).info.get("loop")
    assert loop == (stated.get("loop") if format == "gif" else plays)


@pytest.mark.parametrize("format", ["gif", "png", "webp"])
def test_a_transparent_frame_leaves_no_trail(format):
    frames, masks = rolling(4, step=15)
    masks[2][:] = False
    shown = [np.dstack([f, m * np.uint8(255)]) for f, m in zip(frames, masks, strict=True)]
    content = rewritten(
        animation(shown, "PNG", duration=50), format, lambda p: Image.fromarray(p).convert("RGBA")
    )
    assert np.array_equal([pixels[..., 3] > 0 for pixels, _ in pillow_frames(content)], masks)


@pytest.mark.parametrize(("format", "rate"), [("gif", 30), ("gif", 60), ("png", 240)])
def test_quick_frames_keep_the_speed_of_the_whole(format, rate):
    file, shades = io.BytesIO(), range(rate)
    with open_clip(animation(rolling(2)[0])) as clip, clip_writer(file, format, clip, 90) as writer:
        for shade in shades:
            writer.add(Image.new("L", (2, 2), shade), Frame(None, shade / rate, 1 / rate))
    durations = [duration for _, duration in pillow_frames(file.getvalue())]
    assert min(durations) > 10
    assert sum(durations) == pytest.approx(1000, abs=11)


@pytest.mark.parametrize("format", ["png", "webp"])
def test_the_profile_and_credit_are_kept_and_the_place_is_not(format):
    tags, profile = Image.Exif(), ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tags[0x13B], tags[0x8825] = "Ann", {1: "N"}
    content = animation(rolling(2)[0], "WEBP", exif=tags, icc_profile=profile)
    image = Image.open(io.BytesIO(rewritten(content, format)))
    assert (image.info["icc_profile"], dict(image.getexif())) == (profile, {0x13B: "Ann"})


def test_a_palette_keeps_flat_areas_exact_and_the_rest_close():
    rgb = np.dstack([*np.mgrid[60:160, 100:200], np.full((100, 100), 250)]).astype(np.uint8)
    rgb[:20], rgb[20:23, ::2] = 255, 253
    drawn = np.arange(100) < np.full((100, 1), 90)
    image = paletted(rgb, drawn, (0, 0))
    error = difference(image.convert("RGB"), rgb)
    assert np.array_equal(np.asarray(image) != CLEAR, drawn)
    assert error[:20, :90].max() == 0
    assert error[drawn].mean() < 2


def test_a_gif_of_one_colour_too_many_hardly_changes():
    photo = Image.open(Path(__file__).parents[2] / "examples/coffee.jpg").reduce(4)
    rgb = np.asarray(photo.quantize(256, Image.Quantize.MEDIANCUT).convert("RGB"))
    assert len(np.unique(rgb.reshape(-1, 3), axis=0)) == 256
    image = paletted(rgb, np.ones(rgb.shape[:2], bool), (0, 0))
    assert difference(image.convert("RGB"), rgb).mean() < 0.1


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_off_file_is_never_a_shorter_clip(format):
    content = animation(rolling(3, (48, 32))[0], format, duration=50, speed=10)
    for length in range(40, len(content), 3 if format == "GIF" else 17):
        with pytest.raises(InputError):
            frames_of(content[:length])


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_gives_whole_frames_or_one_line(format):
    content, random = animation(rolling(3)[0], format, speed=10), np.random.default_rng(0)
    refused = 0
    for _ in range(60):
        spoilt = np.frombuffer(content, np.uint8).copy()
        spoilt[random.integers(len(spoilt), size=3)] = random.integers(256, size=3)
        try:
            with open_clip(spoilt.tobytes(), max_megapixels=1) as clip:
                sizes = [frame.pixels.shape[1::-1] for frame in clip.frames()]
            assert sizes == [clip.size] * clip.count
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 5


@pytest.mark.parametrize("format", ["GIF", "PNG"])
def test_a_long_file_is_not_held_in_memory(format, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (200, 100, 100), np.uint8)
    (tmp_path / "a").write_bytes(animation([*map(Image.fromarray, noise)], format))
    frames_of(animation(rolling(2)[0], format))  # Pillow loads its plugins.
    tracemalloc.start()
    with open_clip(tmp_path / "a") as clip:
        count = sum(1 for _ in clip.frames())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < noise.nbytes / 2) == (200, True)


def test_large_frames_are_refused_from_the_header():
    with pytest.raises(TooLargeError), open_clip(animation(rolling(2)[0]), max_megapixels=0.001):
        pass


def test_repeated_colour_chunks_are_not_piled_onto_an_apngs_frames():
    content = animation(rolling(2)[0], "PNG")
    at = content.rindex(b"fcTL") - 4
    swollen = content[:at] + png_chunk(b"tRNS", bytes(6)) * 50 + content[at:]
    patches = of_apng(io.BytesIO(swollen), (96, 64))
    assert [patch.file().count(b"tRNS") for patch in patches] == [1, 1]


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("megapixels", "frames"), [(0.01, 3), (1, 2)])
def test_limits_on_all_frames_hold_before_any_is_decoded(format, megapixels, frames, monkeypatch):
    monkeypatch.delattr("popout.io.clips.animation.Photo")
    with pytest.raises(TooLargeError):
        Animation(animation(rolling(3)[0], format), "a", megapixels, frames)
