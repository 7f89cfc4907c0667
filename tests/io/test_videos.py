import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import popout
from popout.errors import InputError, PopoutError, TooLargeError
from popout.io.clips import is_clip, is_video, open_clip
from popout.io.clips.writing import clip_writer
from tests.films import animation, difference, frames_of, heard, rolling, video

UNEVEN = [2000, 2040, 2050, 2300, 2333, 2400, 2600]
CODECS = {"mp4": "libx264", "mov": "libx264", "mkv": "libx264", "webm": "libvpx-vp9"}
COLOURS = [(230, 30, 40), (20, 200, 60), (30, 40, 220), (255, 255, 255), (0, 0, 0), (128, 128, 128)]
STRIPES = np.array([COLOURS], np.uint8).repeat(16, 1).repeat(32, 0)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rewritten(source, format, change=Image.fromarray):
    path = Path(f"out.{format}")
    with (
        path.open("w+b") as file,
        open_clip(source) as clip,
        clip_writer(file, format, clip, 100) as writer,
    ):
        for frame in clip.frames():
            writer.add(change(frame.pixels), frame)
    return path


def tagged(**colour):
    return lambda track: [setattr(track.codec_context, *each) for each in colour.items()]


def stripes_in(path):
    return frames_of(path)[0].pixels[16, 8::16, :3]


@pytest.mark.parametrize("format", CODECS)
def test_uneven_timestamps_that_start_late_are_read_and_kept(format):
    frames, _ = rolling()
    source = video(f"a.{format}", frames, times=UNEVEN, codec=CODECS[format])
    for path in (source, rewritten(source, format)):
        read = frames_of(path)
        assert [round(1000 * each.time) for each in read] == UNEVEN[:-1]
        assert [round(1000 * each.duration) for each in read] == np.diff(UNEVEN).tolist()
        assert difference([each.pixels for each in read], frames).mean() < 3


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phones_rotation_is_applied_once(degrees, mirrored):
    frame = rolling(1)[0][0]
    frame[:20, :20] = 255
    turn = lambda track: track.set_display_rotation(degrees, hflip=mirrored)  # noqa: E731
    source = video("a.mov", [frame], prepare=turn)
    upright = np.rot90(frame, degrees // 90)[:, :: -1 if mirrored else 1]
    assert difference(frames_of(source)[0].pixels, upright).mean() < 3
    with av.open(str(rewritten(source, "mp4"))) as file:
        (written,) = file.decode(video=0)
        assert written.rotation == 0
        assert difference(written.to_ndarray(format="rgb24"), upright).mean() < 4


def test_wide_pixels_become_square():
    source = video("a.mp4", rolling(1)[0], prepare=tagged(sample_aspect_ratio=Fraction(3, 2)))
    assert frames_of(source)[0].pixels.shape == (64, 144, 3)


@pytest.mark.parametrize(("format", "shape"), [("mp4", (34, 52, 3)), ("webm", (33, 51, 3))])
def test_an_odd_size_grows_only_where_it_must(format, shape):
    frames, _ = rolling(2, (51, 33))
    pixels = frames_of(rewritten(animation(frames), format))[0].pixels
    assert pixels.shape == shape
    assert difference(pixels[:33, :51], frames[0]).mean() < 4


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize(("matrix", "range"), [(2, 0), (6, 1), (1, 1), (1, 2), (6, 2), (9, 1)])
def test_colours_are_the_same_whatever_their_coding(matrix, range, pixels):
    colour = tagged(colorspace=matrix, color_range=range)
    source = video("a.mp4", [STRIPES], pixels=pixels, prepare=colour)
    assert difference(stripes_in(source), COLOURS).max() <= 2
    assert difference(stripes_in(rewritten(source, "mp4")), COLOURS).max() <= 3


def test_a_wide_gamut_stays_in_a_video_and_in_a_profile():
    source = video("a.mov", [STRIPES] * 2, prepare=tagged(colorspace=1, color_primaries=12))
    with av.open(str(rewritten(source, "webm"))) as file:
        assert file.streams.video[0].codec_context.color_primaries == 12
    assert b"rXYZ" in Image.open(rewritten(source, "png")).info["icc_profile"]
    assert stripes_in(rewritten(source, "gif"))[0, 0] > COLOURS[0][0] + 10


@pytest.mark.parametrize(("transfer", "paper_white"), [(16, 0.58), (18, 0.75)])
def test_hdr_becomes_standard_range_and_says_so(transfer, paper_white):
    grey = np.full((32, 32, 3), round(255 * paper_white), np.uint8)
    colour = tagged(colorspace=9, color_primaries=9, color_trc=transfer)
    source = video("a.mp4", [grey], pixels="yuv420p10le", prepare=colour)
    written = rewritten(source, "mp4")
    assert difference(frames_of(written)[0].pixels, 240).max() <= 3
    with open_clip(source) as before, open_clip(written) as after:
        assert "HDR" in before.losses(as_video=True)[0]
        assert not after.colours.is_hdr


@pytest.mark.parametrize("size", [(96, 64), (95, 63)])
@pytest.mark.parametrize("format", ["webm", "mov", "mkv"])
def test_alpha_is_read_and_written_with_no_dark_outline(format, size):
    _, masks = rolling(3, size)
    discs = [mask[..., None] * np.array([250, 220, 30, 255], np.uint8) for mask in masks]
    written = rewritten(animation(discs, "PNG"), format)
    for frame, disc, mask in zip(frames_of(written), discs, masks, strict=True):
        assert np.array_equal(frame.pixels[..., 3] > 127, mask)
        assert difference(frame.pixels[..., 3], disc[..., 3]).mean() < 0.5
        assert difference(frame.pixels[mask, :3], disc[mask, :3]).max() < 15


@pytest.mark.parametrize("format", ["webm", "mkv"])
def test_grey_pictures_are_stored_without_loss(format):
    levels = np.arange(256, dtype=np.uint8).reshape(16, 16)
    written = rewritten(animation(rolling(2)[0]), format, lambda _: Image.fromarray(levels))
    assert np.array_equal(frames_of(written)[1].pixels[..., 1], levels)


@pytest.mark.parametrize(
    ("format", "codecs"),
    [("mp4", "aac aac"), ("mov", "aac pcm_s16le"), ("webm", "opus opus"), ("mkv", "aac pcm_s16le")],
)
def test_every_sound_track_is_copied_or_encoded_again(format, codecs):
    source = video("a.mov", rolling()[0], times=UNEVEN, sounds=["aac", "pcm_s16le"])
    written = rewritten(source, format)
    assert [track[0] for track in heard(written)] == codecs.split()
    for new, old in zip(heard(written), heard(source), strict=True):
        assert (new[1], new[4]) == (old[1], old[4])
        assert new[2:4] == pytest.approx(old[2:4], abs=0.05)
    assert frames_of(written)[0].time == 2


@pytest.mark.parametrize("format", CODECS)
def test_the_credit_is_copied_and_the_place_is_not(format):
    tags = {"artist": "Ann", "location": "+48.8577+002.2950/", "comment": "at home"}
    source = video("a.mp4", rolling(2)[0], tags=tags)
    with av.open(source) as file:
        assert "location" in file.metadata
    with av.open(str(rewritten(source, format))) as file:
        kept = {key.lower(): text for key, text in file.metadata.items()}
    assert {key: kept[key] for key in tags if key in kept} == {"artist": "Ann"}


def test_a_tag_that_is_not_utf_8_does_not_spoil_the_clip():
    content = Path(video("a.mp4", rolling(2)[0], tags={"artist": "Rene"})).read_bytes()
    with av.open(str(rewritten(content.replace(b"Rene", b"Ren\xe9"), "mp4"))) as file:
        assert file.metadata["artist"].startswith("Ren")


def test_an_mp4_has_its_index_in_front():
    content = rewritten(video("a.mp4", rolling()[0]), "mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def with_cover(path, frames):
    with av.open(path, "w") as file:
        cover = file.add_stream("mjpeg", width=16, height=16, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        film = frames and file.add_stream("libx264", 25, width=96, height=64)
        voice = file.add_stream("aac", 48000, layout="mono")
        file.mux(cover.encode(av.VideoFrame.from_image(Image.new("RGB", (16, 16)))))
        for frame in [*map(av.VideoFrame.from_ndarray, frames), None] if film else ():
            file.mux(film.encode(frame))
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.rate = 48000
        file.mux([*voice.encode(silence), *voice.encode(None)])
    return path


def test_dolby_vision_alone_is_refused_by_name():
    content = Path(video("a.mp4", rolling(1)[0])).read_bytes()
    start, _, end = content.rpartition(b"avc1")
    with pytest.raises(InputError, match="Dolby Vision"):
        frames_of(start + b"dvh1" + end)


def test_cover_art_is_not_the_video():
    assert len(frames_of(with_cover("a.mp4", rolling(3)[0]))) == 3
    with pytest.raises(InputError, match=r"song\.mp4: holds no video track"):
        frames_of(with_cover("song.mp4", []))


def test_a_video_that_was_trimmed_without_encoding_is_not_taken_for_damaged():
    """Its first keyframe is followed by frames that refer to what was cut away."""
    options = {"x264-params": "open-gop=1:keyint=10:bframes=3:b-adapt=0:scenecut=0"}
    with av.open("trimmed.mkv", "w") as file:
        track = file.add_stream("libx264", 25, options, width=96, height=64)
        frames = [*map(av.VideoFrame.from_ndarray, rolling(30, step=2)[0]), None]
        packets = [packet for frame in frames for packet in track.encode(frame)]
        start = [number for number, packet in enumerate(packets) if packet.is_keyframe][1]
        assert packets[start + 1].pts < packets[start].pts
        file.mux(packets[start:])
    assert len(frames_of("trimmed.mkv")) == 20


def test_times_in_the_order_of_decoding_are_put_in_the_order_of_showing():
    frames, _ = rolling(9)
    with av.open("repacked.mp4", "w") as file:
        track = file.add_stream("libx264", 25, {"b_strategy": "0"}, width=96, height=64)
        coded = [*map(av.VideoFrame.from_ndarray, frames), None]
        packets = [packet for frame in coded for packet in track.encode(frame)]
        assert [packet.pts for packet in packets] != [*range(9)]
        for number, packet in enumerate(packets):
            packet.pts = packet.dts = number
            file.mux(packet)
    read = frames_of("repacked.mp4")
    assert [each.time for each in read] == pytest.approx(np.arange(9) / 25)
    assert difference([each.pixels for each in read], frames).mean() < 4


LAYOUTS = {
    "index-last.mp4": {},
    "index-first.mp4": {"movflags": "+faststart"},
    "whole.mkv": {},
    "recorded.webm": {"live": "1"},
}


def laid_out(name):
    codec = CODECS[name.partition(".")[2]]
    sound = ["libopus" if "webm" in name else "aac"]
    return Path(video(name, rolling()[0], muxing=LAYOUTS[name], codec=codec, sounds=sound))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_cut_off_file_is_refused_on_opening(name):
    content = laid_out(name).read_bytes()
    assert len(frames_of(content)) == 6
    missed = 0
    for length in np.random.default_rng(0).integers(64, len(content), 100):
        try:
            with open_clip(content[:length]):
                missed += 1
        except InputError as error:
            assert "cut off" in str(error) or "recorded" in name
    # A recording that states no length cannot show that it was cut just between two blocks.
    assert missed <= 3 * ("recorded" in name)


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_damaged_file_gives_whole_frames_or_one_line(name):
    content, random, refused = laid_out(name).read_bytes(), np.random.default_rng(0), 0
    for _ in range(40):
        spoilt, at = bytearray(content), random.integers(len(content) - 40)
        spoilt[at : at + 40] = random.bytes(40)
        try:
            with open_clip(bytes(spoilt), max_megapixels=1) as clip:
                sizes = [frame.pixels.shape[1::-1] for frame in clip.frames()]
            assert sizes == [clip.size] * 6
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert refused > 5


@pytest.mark.parametrize("name", ["whole.mkv", "recorded.webm"])
def test_a_bad_block_of_sound_does_not_lose_frames_in_silence(name):
    content = bytearray(laid_out(name).read_bytes())
    with av.open(name) as file:
        block = [*file.demux(audio=0)][3].pos
    content[block] = 0xBD  # The number of a track that is not there.
    with pytest.raises(InputError, match="frames are missing"):
        frames_of(bytes(content))


PLAYLISTS = [
    "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nreal.mp4\n#EXT-X-ENDLIST\n",
    "ffconcat version 1.0\nfile real.mp4\n",
    '<?xml version="1.0"?><MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period>'
    "<AdaptationSet><Representation><BaseURL>real.mp4</BaseURL></Representation></AdaptationSet>"
    "</Period></MPD>",
]


@pytest.mark.parametrize("text", PLAYLISTS)
@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.mkv"])
def test_a_playlist_is_refused_whatever_it_is_called(text, name):
    video("real.mp4", rolling()[0])
    Path(name).write_text(text)
    assert not is_clip(name)
    with pytest.raises(InputError, match="playlists"):
        frames_of(name)


def test_a_movie_that_links_to_another_file_is_refused():
    """Its data reference becomes an alias of a local file, which FFmpeg could follow."""
    content = Path(video("real.mov", rolling()[0])).read_bytes()
    alias = bytes(10) + b"\0" + bytes(27) + bytes(12) + b"\x08real.mov".ljust(64, b"\0") + bytes(16)
    alias += b"\0\1\0\1" + bytes(16) + b"\0\2\0\x0a/real.mov\0" + b"\xff\xff\0\0"
    own = b"\0\0\0\x0curl \0\0\0\1"
    link = (12 + len(alias)).to_bytes(4) + b"alis\0\0\0\0" + alias
    linking = bytearray(content.replace(own, link))
    for box in (b"moov", b"trak", b"mdia", b"minf", b"dinf", b"dref"):
        at = linking.index(box, linking.index(b"moov")) - 4
        linking[at : at + 4] = (int.from_bytes(linking[at : at + 4]) + len(alias)).to_bytes(4)
    Path("link.mov").write_bytes(linking)
    with av.open("./link.mov", options={"enable_drefs": "1"}) as followed:
        assert len([*followed.decode(video=0)]) == 6
    with pytest.raises(InputError, match="links to other files"):
        frames_of("link.mov")


def test_a_name_is_never_a_protocol_or_a_pattern():
    Path(video("a.mp4", rolling()[0])).rename("concat%d|b.gif")
    assert is_video("concat%d|b.gif")
    assert len(frames_of("concat%d|b.gif")) == 6


def test_large_frames_are_refused_from_the_header():
    with pytest.raises(TooLargeError), open_clip(video("a.mp4", rolling()[0]), 0.001):
        pass


def test_without_the_extra_the_message_names_it(monkeypatch):
    source = video("a.mp4", rolling(2)[0])
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(PopoutError, match=r"a\.mp4: a video needs av.*popout\[video\]"):
        frames_of(source)
    with pytest.raises(PopoutError, match=r"popout\[video\]"):
        rewritten(animation(rolling(2)[0]), "mp4")
    assert rewritten(animation(rolling(2)[0]), "gif").stat().st_size


def test_a_video_is_no_photo_and_the_message_says_what_takes_it():
    with pytest.raises(InputError, match=r"is a video.*popout\.track"):
        popout.detect(video("a.mp4", rolling(2)[0]), "ft")
