import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from popout.batch.ledger import FILE_NAME


def test_the_tree_is_mirrored_and_clutter_passed_over(popout, photos, listing):
    photos("in/x/a.jpg", "in/y/a.jpg", "in/é è/猫.JPG", "in/b.jpg", "in/b.png", "in/._b.jpg")
    for name in (".DS_Store", "Thumbs.db", "b.xmp"):
        Path("in", name).write_text("clutter")
    assert popout("detect in -o out").status == 0
    assert listing("out") == ["b.jpg.png", "b.png.png", "x/a.png", "y/a.png", "é è/猫.png"]


def test_a_file_named_outright_is_tried_once_whatever_its_name(popout, photos):
    photos("a.jpg")
    Path("a.jpg").rename(".photo.dat")
    assert popout("detect .photo.dat ./.photo.dat --json").statuses == ["done"]


def test_one_bad_file_does_not_stop_the_rest(popout, photos, listing):
    photos("in/a.jpg", "in/b.jpg", "in/c.jpg")
    Path("in/b.jpg").write_bytes(Path("in/b.jpg").read_bytes()[:1500])
    Image.new("RGB", (60, 40), "teal").save("in/flat.png")
    outcome = popout("detect in -o out --json --jobs 3")
    assert (outcome.status, outcome.statuses) == (1, ["done", "failed", "done", "done"])
    assert "truncated" in outcome.records[1]["error"]
    assert "3 done, 1 failed\nFailed:\n  in/b.jpg\nDoubtful" in outcome.errors
    assert "  in/flat.png (no clear subject)" in outcome.errors
    assert listing("out") == ["a.png", "c.png", "flat.png"]
    assert popout("detect in -o out --json").statuses == ["skipped", "failed", "skipped", "skipped"]


def test_odd_names_stay_text(popout, photos):
    photos("in/<script>.png", "in/=1+1.png", os.fsdecode(b"in/\xff.png"))
    Path("in/a\n\x1b[2J.png").touch()
    outcome = popout("cutout in -o out --json")
    assert outcome.statuses == ["done", "done", "failed", "done"]
    assert "in/a\\n\\x1b[2J.png: the file is empty" in outcome.errors


def test_threads_give_the_same_files_as_one(popout, photos):
    photos(*(f"in/{number}.png" for number in range(8)))
    popout("cutout in/0.png -o one.png --jobs 1")
    popout("cutout in -o out --jobs 4")
    assert [path.read_bytes() for path in Path("out").glob("*.png")] == [
        Path("one.png").read_bytes()
    ] * 8


@pytest.mark.parametrize(
    "line",
    [
        "detect in/b.png -o in/b.png",
        "detect in/b.png -o link/b.png",
        "detect in/b.png -o in --force",
        "detect in -o in",
        "detect in -o link",
        "detect nest/x -o nest",
        "cutout in/b.jpg --background in/b.png -o in/b.png",
    ],
)
def test_no_input_or_original_is_overwritten(line, popout, photos):
    photos("in/b.jpg", "in/b.png", "in/sub/b.png", "nest/x/x/a.jpg", "nest/x/a.png")
    Path("link").symlink_to("in")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert popout(line).status == 2
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_an_earlier_output_beside_its_photo_may_be_replaced(popout, photos):
    photos("in/a.jpg")
    for flag in ("", "--mask"):
        assert popout(f"detect in/a.jpg -o in --json {flag}").statuses == ["done"]
    assert "in/a.jpg" in [record["input"] for record in popout("detect . --json").records]


def test_outputs_inside_the_input_folder_are_never_read_back(popout, photos, listing):
    photos("in/a.jpg")
    for line in ("detect in -o in/maps", "detect in -o in/maps", "cutout in -o in/cut"):
        assert popout(line).status == 0
    assert listing("in") == ["a.jpg", "cut/a.png", "maps/a.png"]
    assert popout("crop in/cut --tight --json").statuses == ["done"]


def test_a_second_run_redoes_only_what_changed(popout, photos, disc):
    photos("in/a.bmp", "in/b.bmp", "in/c.bmp", "in/d.bmp")
    first = popout("detect in -o out --json").records
    again = popout("detect in -o out --json --jobs 3").records
    assert again == [{**record, "status": "skipped"} for record in first]
    Image.fromarray(disc[0][::-1]).save("new.bmp")
    os.utime("new.bmp", ns=(0, Path("in/a.bmp").stat().st_mtime_ns))
    Path("new.bmp").replace("in/a.bmp")
    Path("out/b.png").unlink()
    Path("out/c.png").write_bytes(b"spoilt")
    assert popout("detect in -o out --json").statuses == ["done", "done", "failed", "skipped"]
    for options in ("--force", "--mask", "", "--set blur=3", "--keep largest"):
        assert popout(f"detect in -o out --json {options}").statuses == ["done"] * 4


def test_a_changed_background_redoes_the_work(popout, photos):
    photos("in/a.jpg")
    for side, colour in ((8, (255, 0, 0)), (80, (0, 0, 255))):
        Image.new("RGB", (side, side), colour).save("wall.png")
        popout("cutout in -o out --background wall.png")
        assert Image.open("out/a.png").getpixel((0, 0)) == colour


def test_a_torn_ledger_costs_only_its_last_job(popout, photos):
    photos("in/a.jpg", "in/b.jpg")
    popout("detect in -o out --jobs 1")  # So that the second photo is the last to finish.
    ledger = Path("out", FILE_NAME)
    ledger.write_bytes(ledger.read_bytes()[:-20])
    assert popout("detect in -o out --json").statuses == ["skipped", "done"]
    assert popout("detect in -o out --json").statuses == ["skipped", "skipped"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_whole_files_and_resumes(stop, popout, photos, started):
    # The records of such long names fill the pipe, so the run cannot end before it is stopped.
    photos(*(f"in/{number:03}{'-' * 200}.bmp" for number in range(200)))
    line = "detect in -o out --method ft --json --jobs 2"
    with started(line) as process:
        for _ in range(4):
            process.stdout.readline()
        process.send_signal(stop)
        errors = process.communicate()[1]
    assert process.returncode in (130, -signal.SIGKILL)
    assert b"Traceback" not in errors
    assert all(np.asarray(Image.open(path)).any() for path in Path("out").glob("*.png"))
    statuses = popout(line).statuses
    assert statuses[:3] == ["skipped"] * 3
    assert statuses[-1] == "done"


def test_a_terminal_gets_a_bar_with_the_time_left(popout, photos, monkeypatch):
    photos("in/a.jpg", "in/b.jpg")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    outcome = popout("detect in -o out --json")
    assert "2/2" in outcome.errors
    assert "left" in outcome.errors
    assert outcome.statuses == ["done", "done"]


def test_a_doubtful_result_does_not_show_the_very_limit(popout, photos, monkeypatch):
    photos("a.jpg")
    monkeypatch.setattr("popout.tasks.Task.confidence", lambda *_: 0.849)
    assert "a.jpg (confidence 0.84)" in popout("detect a.jpg --json").errors
