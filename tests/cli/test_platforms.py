"""What other platforms and odd streams do, as far as it can be staged here."""

import os
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from popout.batch import names, plan
from popout.cli import expanded
from popout.storage.local import LocalPath
from popout.storage.location import parse_location

COMMAND = [sys.executable, "-c", "from popout.cli import main; main()"]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr("popout.storage.local.WINDOWS", True)


def test_only_stars_and_question_marks_are_expanded(photos):
    photos("photo[1].jpg", "photo1.jpg", "[1]/a.jpg", "1/b.jpg")
    literal = ["photo[1].jpg", "$HOME", "%PATH%", "*.gif", "https://host/a.jpg?b"]
    assert expanded(literal) == literal
    assert expanded(["*.jpg", "[1]/?.jpg"]) == ["photo1.jpg", "photo[1].jpg", "[1]/a.jpg"]


def test_redirected_output_is_utf_8(photos):
    photos("Łódź.jpg")
    line = [*COMMAND, "crop", "Łódź.jpg", "Żuk.jpg", "-a", "1:1", "-m", "center"]
    run = subprocess.run(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert run.stdout.decode().startswith("Łódź.jpg\t1:1")
    assert "Żuk.jpg: No such file" in run.stderr.decode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize(
    "line", ["detect a.jpg -m center -o -", "crop a.jpg -m center -a 1:1 --json", "--version"]
)
def test_a_full_standard_output_is_one_line(line, photos):
    photos("a.jpg")
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run([*COMMAND, *line.split()], stdout=full, stderr=subprocess.PIPE)
    assert run.returncode == 1
    assert run.stderr == b"popout: standard output: No space left on device\n"


INTERRUPTED_FINALIZER = """
import signal, time
from popout.cli import batch, main

class Garbage:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

def run(*arguments):
    Garbage()
    for _ in range(12_000):
        time.sleep(0.01)

signal.signal(signal.SIGINT, signal.default_int_handler)
batch.run = run
main()
"""


def test_ctrl_c_is_not_lost_while_an_object_is_freed():
    line = [sys.executable, "-c", INTERRUPTED_FINALIZER, "detect", "a.jpg"]
    run = subprocess.run(line, capture_output=True)
    assert (run.returncode, run.stderr) == (130, b"")


def test_namesakes_on_two_drives_or_hosts_get_folders(windows):
    def on_drive(path):
        photo = SimpleNamespace(resolve=lambda: PureWindowsPath(path))
        return SimpleNamespace(name="a.jpg", sources=[photo])

    items = [*map(on_drive, [r"D:\a.jpg", r"E:\a.jpg", r"\\nas\share\a.jpg"])]
    items += [plan.Item.of("a.jpg", parse_location(f"http://h:{port}/a.jpg")) for port in (1, 2)]
    expected = ["D/a.jpg", "E/a.jpg", "nas/share/a.jpg", "h_1/a.jpg", "h_2/a.jpg"]
    assert names.stems(items, LocalPath().legal_name) == expected


@pytest.mark.parametrize(
    "name", ["..%5Cx.jpg", "C:x.jpg", "%5Cx.jpg", "..%2F..%2Fx.jpg", "NUL.jpg"]
)
def test_no_url_names_a_file_outside_the_output_folder(name, windows):
    url = parse_location(f"http://host/{name}")
    (stem,) = names.stems([plan.Item.of(url.name, url)], LocalPath().legal_name)
    assert PureWindowsPath("out", f"{stem}.png").parent == PureWindowsPath("out")
    assert stem != "NUL"


def test_a_file_url_may_name_a_drive(windows):
    assert str(parse_location("file:///Z:/photos/a.jpg")) == "Z:/photos/a.jpg"
    assert str(parse_location("file://localhost/photos")) == "/photos"


def test_a_drive_that_numbers_no_file(popout, photos, monkeypatch):
    def unnumbered(self):
        found = status(self)
        names = ("st_mode", "st_dev", "st_size", "st_mtime_ns", "st_ctime_ns")
        return found and SimpleNamespace(st_ino=0, **{name: getattr(found, name) for name in names})

    photos("in/a.jpg", "in/sub/b.jpg")
    Path("out").mkdir()
    status = LocalPath._status
    monkeypatch.setattr(LocalPath, "_status", unnumbered)
    for options in ("", "--mask"):
        assert popout(f"detect in -o out --json {options}").statuses == ["done", "done"]
    assert popout("detect in -o in/sub/..").status == 2
