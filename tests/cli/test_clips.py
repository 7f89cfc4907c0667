"""Animations and videos through the commands. The disc is found by `ft`, which is quick."""

import io
import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from popout.cli.terminal import Bars
from tests.films import (
    GREEN,
    RED,
    animation,
    difference,
    endless_gif,
    frames_of,
    heard,
    pillow_frames,
    rolling,
    video,
)
from tests.waiting import PATIENCE, eventually

FRAMES, MASKS = rolling(4)
DURATIONS = [30, 200, 50, 70]
BLANK = np.full_like(FRAMES[0], GREEN)


@pytest.fixture
def gif(popout):
    Path("a.gif").write_bytes(animation(FRAMES, duration=DURATIONS, loop=0))


@pytest.fixture
def film(popout):
    video("a.mp4", FRAMES, sounds=["aac"])


def pixels_of(path):
    return np.array([frame.pixels for frame in frames_of(path)])


def overlap(found, true):
    return np.logical_and(found, true).sum() / np.logical_or(found, true).sum()


@pytest.mark.parametrize("name", ["b.png", "b.apng", "b.webp", "b.gif"])
def test_every_frame_is_cut_out_with_its_timing(popout, gif, name):
    outcome = popout(f"cutout a.gif -o {name}")
    pixels, durations = zip(*pillow_frames(name), strict=True)
    assert (outcome.status, "first frame" in outcome.errors) == (0, False)
    assert ([*durations], Image.open(name).info["loop"]) == (DURATIONS, 0)
    assert overlap(np.array(pixels)[..., 3] > 127, MASKS) > 0.85


@pytest.mark.parametrize(("name", "codec"), [("b.webm", "vp9"), ("b.mov", "prores")])
def test_a_video_is_cut_out_with_alpha_and_sound(popout, film, name, codec):
    assert popout(f"cutout a.mp4 -o {name}").status == 0
    assert overlap(pixels_of(name)[..., 3] > 127, MASKS) > 0.85
    assert heard(name)[0][4] == pytest.approx(440, abs=2)
    with av.open(name) as file:
        assert file.streams.video[0].codec_context.name == codec


@pytest.mark.parametrize("background", ["blue", "wall.png", "blur"])
def test_a_background_is_behind_every_frame(popout, film, background):
    Image.new("RGB", (20, 20), "blue").save("wall.png")
    assert popout(f"cutout a.mp4 -o b.mp4 -b {background}").status == 0
    behind = GREEN if background == "blur" else (0, 0, 255)
    expected = np.where(np.array(MASKS)[..., None], RED, behind)
    assert difference(pixels_of("b.mp4"), expected).mean(axis=(1, 2, 3)).max() < 6


@pytest.mark.parametrize(
    ("options", "width", "scale"),
    [("--trim", 46, 1), ("--canvas 100x80 --fill 92%", 100, 2), ("--margin 4 --shadow", 54, 1)],
)
def test_one_placement_holds_the_whole_path(popout, gif, options, width, scale):
    assert popout(f"cutout a.gif -o b.png {options}").status == 0
    red = pixels_of("b.png")[..., 0] > 127
    middles = [np.nonzero(each)[1].mean() for each in red]
    assert red.shape[2] == pytest.approx(width, abs=4)
    assert np.diff(middles) == pytest.approx(6 * scale, abs=1.5)


@pytest.mark.parametrize("option", ["", "--mask", "--alpha", "--overlay"])
def test_detect_gives_each_frames_picture_and_box(popout, film, option):
    (record,) = popout(f"detect a.mp4 -o out/ --json {option}").records
    assert record["outputs"] == ["out/a.mp4" if option == "--overlay" else "out/a.webm"]
    levels = pixels_of(record["outputs"][0])[..., 0]
    assert overlap(levels > 127, MASKS) > 0.8
    assert option != "--mask" or {*np.unique(levels)} == {0, 255}
    assert (record["frames"], record["duration"], record["times"][1]) == (4, 0.16, 0.04)
    assert [box[0] for box in record["boxes"]] == pytest.approx([11, 17, 23, 29], abs=3)


@pytest.mark.parametrize("options", ["", "--trim", "--canvas 50x50 --shadow"])
def test_a_frame_with_no_subject_is_empty_and_a_clip_with_none_is_an_error(popout, options):
    Path("a.png").write_bytes(animation([BLANK, *FRAMES[:2], BLANK], "PNG"))
    (record,) = popout(f"cutout a.png -o b.png --json {options}").records
    shown = [pixels[..., 3].any() for pixels, _ in pillow_frames("b.png")]
    assert shown == [box is not None for box in record["boxes"]] == [False, True, True, False]
    Path("a.png").write_bytes(animation([BLANK, BLANK + 9], "PNG"))
    outcome = popout(f"cutout a.png -o c.png {options}")
    assert "a.png: no subject found in any frame" in outcome.errors
    assert (outcome.status, Path("c.png").exists()) == (1, False)


def test_a_mask_chooses_what_to_follow(popout):
    frames = np.array(FRAMES)
    frames[:, 4:16, 76:88] = (30, 40, 220)
    Path("a.png").write_bytes(animation([*frames], "PNG"))
    Image.fromarray(frames[0, ..., 2] > 200).save("square.png")
    (record,) = popout("detect a.png --masks square.png --json").records
    assert difference(record["boxes"], (76, 4, 88, 16)).max() <= 2


def test_each_crop_shows_the_boxes_that_json_gives(popout):
    frames, masks = rolling(8, (160, 64), step=14)
    Path("a.png").write_bytes(animation(frames, "PNG", duration=400))
    (record,) = popout("crop a.png -a 1:1 -a 2:1 -o out/ --json").records
    for output, crop in zip(record["outputs"], record["crops"], strict=True):
        windows = [np.s_[top:bottom, left:right] for left, top, right, bottom in crop["boxes"]]
        seen = [frame[window] for frame, window in zip(frames, windows, strict=True)]
        assert np.array_equal(pixels_of(output), seen)
        kept = [
            mask[window].sum() / mask.sum() for mask, window in zip(masks, windows, strict=True)
        ]
        assert min(kept) > 0.8
    lines = popout("crop a.png -a 1:1").output.decode().splitlines()
    box = [*map(str, record["crops"][0]["boxes"][1])]
    assert (len(lines), lines[1].split("\t")) == (8, ["a.png", "1:1", *box, "0.4"])


@pytest.mark.parametrize(
    ("options", "shape"), [("--size 36x64", (64, 36)), ("--size 20x100 --pad white", (100, 20))]
)
def test_a_crop_has_its_size_and_keeps_the_sound(popout, film, options, shape):
    assert popout(f"crop a.mp4 -o b.mp4 {options}").status == 0
    pixels = pixels_of("b.mp4")
    assert pixels.shape == (4, *shape, 3)
    assert (pixels[:, 0].min() > 240) == ("pad" in options)
    assert heard("b.mp4") == heard("a.mp4")


def test_a_crop_keeps_transparency_that_only_later_frames_have(popout):
    frames = [np.dstack([frame, np.full((64, 96), 255, np.uint8)]) for frame in FRAMES]
    frames[3][:5, :, 3] = 0
    Path("a.png").write_bytes(animation(frames, "PNG"))
    assert "MP4 cannot hold transparency" in popout("crop a.png -a 1:1 -o b.mp4").errors
    assert popout("crop a.png -a 1:1 -o b.png").status == 0
    assert [pixels[0, 0, 3] for pixels, _ in pillow_frames("b.png")] == [255, 255, 255, 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cutout a.mp4 -o b.mp4", "MP4 cannot hold transparency"),
        ("cutout a.gif -o b.gif --shadow", "GIF cannot hold a soft shadow"),
        ("crop a.mp4 -a 1:1 -o b.jpg", "a.mp4: is a video, and jpeg holds only a still"),
        ("cutout a.mp4 -o b.webm --canvas 9000x100", "at most 8192 pixels a side"),
        ("cutout a.gif -o out/ --split", "--split takes only photos"),
        ("detect a.gif --coco c.json", "--coco describes only photos"),
        ("refine a.mp4 a.gif -o b.png", "a.mp4: is a video"),
        ("detect a.mp4 a.gif -o b.mp4", "need a folder"),
        ("crop a.mp4 -a 1:1 -o a.mp4", "is an input"),
        ("detect a.mp4 -o mine/", "no record of writing it"),
    ],
)
def test_what_cannot_work_is_refused_before_any_frame(
    popout, gif, film, monkeypatch, line, message
):
    Path("mine").mkdir()
    Path("mine/a.webm").write_bytes(b"the user's own")
    monkeypatch.setattr("popout.tasks.footage.tracked", None)
    outcome = popout(line)
    assert (outcome.status > 0, message in outcome.errors) == (True, True)
    assert not [*Path().glob("b.*")]


def test_a_still_format_gets_the_first_frame_and_a_video_format_no_photo(popout, gif, photos):
    outcome = popout("crop a.gif -a 1:1 -o b.jpg")
    assert "Only the first frame or page was used:\n  a.gif (of 4)" in outcome.errors
    photos("still.png")
    assert "still.png: is a still picture" in popout("detect still.png -o b.mp4").errors
    assert popout("cutout still.png -o b.gif").status == 0
    ((pixels, _),) = pillow_frames("b.gif")
    assert (pixels[0, 0, 3], pixels[56, 90, 3]) == (0, 255)


def test_lost_sound_and_a_missing_face_are_told(popout, film):
    errors = popout("crop a.mp4 --head -o b.gif").errors
    assert "a.mp4 (no face was found to frame; its sound was left out" in errors


def test_a_folder_takes_videos_only_when_asked_and_resumes(popout, photos, listing):
    photos("in/IMG_1.jpg")
    Path("in/b.gif").write_bytes(animation(FRAMES[:2]))
    video("in/IMG_1.MOV", FRAMES[:2])
    assert popout("crop in -a 1:1 -o in/out").status == 0
    assert listing("in/out") == ["IMG_1_1x1.jpg", "b_1x1.png"]
    assert len(pillow_frames("in/out/b_1x1.png")) == 2
    first = popout("crop in -a 1:1 -o in/out --videos --json")
    assert (first.statuses, first.records[0]["outputs"]) == (
        ["done", "skipped", "skipped"],
        ["in/out/IMG_1_1x1.mov"],
    )
    again = popout("crop in -a 1:1 -o in/out --videos --json").records
    assert again == [{**record, "status": "skipped"} for record in first.records]
    assert len(popout("detect in --videos --json").records) == 3


def test_a_folder_of_videos_names_the_option_and_a_disguised_video_is_not_taken(popout):
    Path("in").mkdir()
    video("in/a.mp4", FRAMES[:2])
    assert "holds no pictures; --videos takes its videos" in popout("cutout in -o out").errors
    Path("in/a.mp4").rename("in/a.gif")
    assert "is a video, though not named like one" in popout("cutout in -o out").errors
    assert popout("cutout in/a.gif -o out --json").records[0]["outputs"] == ["out/a.webm"]


def test_the_next_memory_cards_namesake_does_not_replace_an_output(popout):
    for day, frames, status in [(1, FRAMES[:2], 0), (1, FRAMES[:3], 0), (2, FRAMES[2:], 1)]:
        video("IMG_1.mov", frames, tags={"creation_time": f"2024-05-0{day}T10:00:00Z"})
        assert popout("detect IMG_1.mov -o out").status == status
    assert len(frames_of("out/IMG_1.webm")) == 3


def test_pipes_bring_and_take_clips(popout, gif, film):
    assert len(pillow_frames(popout("cutout -", Path("a.gif").read_bytes()).output)) == 4
    written = popout("crop - -a 1:1 -o -", Path("a.mp4").read_bytes()).output
    assert (written[4:8], len(frames_of(written))) == (b"ftyp", 4)
    assert "popout: -: is cut off" in popout("cutout -", Path("a.mp4").read_bytes()[:-99]).errors


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_named_pipe_is_read_once(popout, gif):
    os.mkfifo("pipe")
    threading.Thread(target=Path("pipe").write_bytes, args=[Path("a.gif").read_bytes()]).start()
    assert popout("detect pipe -o b.png --json").records[0]["frames"] == 4


def test_a_bucket_gives_what_a_folder_gives(popout, gif, film, bucket, pictures):
    Path("bad.mp4").write_bytes(Path("a.mp4").read_bytes()[:-99])
    for name in ("a.gif", "a.mp4", "bad.mp4"):
        bucket.put(f"in/{name}", Path(name).read_bytes())
    popout("cutout a.gif a.mp4 -o out")
    line = f"cutout {bucket.url}/in -o {bucket.url}/out --videos --json"
    outcome = popout(line)
    assert outcome.records[2]["error"].startswith(f"{bucket.url}/in/bad.mp4: is cut off")
    assert bucket.pictures("out/") == pictures("out")
    assert popout(line).statuses == ["skipped", "skipped", "failed"]
    assert popout(f"{line} --quality 50").statuses[:2] == ["done", "done"]


def test_damage_that_only_decoding_finds_leaves_the_earlier_output(popout, film, contents):
    assert popout("detect a.mp4 -o b.webm").status == 0
    with av.open("a.mp4") as file:
        last = [packet for packet in file.demux(video=0) if packet.size][-1]
    with Path("a.mp4").open("r+b") as file:
        file.seek(last.pos + 5)
        file.write(bytes(last.size - 5))
    before = contents()
    assert "a.mp4: is damaged: frame 4 cannot be decoded" in popout("detect a.mp4 -o b.webm").errors
    assert contents() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["b.png", "b.mp4"])
def test_a_full_disk_is_one_line(popout, film, monkeypatch, name):
    monkeypatch.setattr(
        "tempfile.TemporaryFile", lambda **_: io.BufferedRandom(io.FileIO("/dev/full", "w+"))
    )
    outcome = popout(f"crop a.mp4 -a 1:1 -o {name}")
    assert outcome.errors == f"popout: a.mp4: {name}: cannot be written: No space left on device\n"


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="looks at Linux's /proc")
def test_ctrl_c_stops_a_long_clip_and_leaves_nothing(started):
    Path("long.gif").write_bytes(endless_gif())
    Path("out").mkdir()
    with started("cutout long.gif -o out/b.png -m ft") as process:
        eventually(lambda: Path("out").resolve() in _folders_of_open_files(process.pid))
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
    assert (process.returncode, os.listdir("out")) == (130, [])  # noqa: PTH208


def _folders_of_open_files(process):
    for link in Path(f"/proc/{process}/fd").iterdir():
        with suppress(OSError):  # It was closed meanwhile.
            yield link.readlink().parent


def test_progress_is_told_by_frames(popout, gif, monkeypatch):
    told = []
    monkeypatch.setattr(Bars, "show_frames", lambda _, *event: told.append(event))
    popout("cutout a.gif -o b.png --trim")
    assert told == [("a.gif", step, n, 4) for step in ("following", "writing") for n in range(4)]


def test_a_terminal_shows_a_bar_for_each_clip_with_its_name_as_text(monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setenv("TERM", "xterm")
    bars = Bars()
    bars.show_frames("in/[red].gif", "following", 3, 40)
    bars.close()
    assert "[red].gif: following frames" in terminal.getvalue()
    assert "3/40" in terminal.getvalue()
