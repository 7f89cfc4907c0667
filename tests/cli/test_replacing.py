"""popout replaces a file only if it wrote those very bytes, from that same photo."""

import json
import os
import shutil
import stat
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from popout.batch import fingerprints, jobs
from popout.storage.local import LocalPath
from tests.waiting import eventually

FIRST_LEDGER = Path(__file__).parent / "first-ledger"


@pytest.fixture(params=["disk", "bucket"])
def out(request, popout):
    """An output folder: its address, and functions that write and read a file in it."""
    if request.param == "disk":
        Path("out").mkdir()
        return (
            "out",
            lambda name, content: Path("out", name).write_bytes(content),
            lambda name: Path("out", name).read_bytes(),
        )
    bucket = request.getfixturevalue("bucket")
    return (
        f"{bucket.url}/out",
        lambda name, content: bucket.put(f"out/{name}", content),
        lambda name: bucket.contents("out/")[name],
    )


def test_the_users_files_and_retouching_survive_until_force(out, popout, varied):
    folder, write, read = out
    varied("in/a.jpg", "in/b.jpg", "in/c.jpg")
    write("a.png", b"mine")
    line = f"detect in -o {folder} --json"
    outcome = popout(line)
    assert (outcome.status, outcome.statuses) == (1, ["failed", "done", "done"])
    assert f"in/a.jpg: {folder}/a.png exists" in outcome.errors
    assert "--force" in outcome.errors
    write("b.png", b"retouched")
    assert popout(line).statuses == ["failed", "failed", "skipped"]
    assert popout(f"{line} --mask").statuses == ["failed", "failed", "done"]
    assert (read("a.png"), read("b.png")) == (b"mine", b"retouched")
    assert popout(f"{line} --force").statuses == ["done"] * 3
    assert popout(f"{line} --mask").statuses == ["done"] * 3


def test_a_namesake_does_not_replace_another_photos_result(out, popout, varied):
    folder, _, read = out
    varied("card1/IMG_1.jpg", "card2/IMG_1.jpg")
    popout(f"cutout card1 -o {folder}")
    first = read("IMG_1.png")
    outcome = popout(f"cutout card2 -o {folder}")
    assert (outcome.status, read("IMG_1.png")) == (1, first)
    assert "not known to come from this photo; --force" in outcome.errors
    shutil.copytree("card1", "moved")
    assert popout(f"cutout moved -o {folder} --trim --json").statuses == ["done"]


def test_an_output_that_a_stopped_run_never_noted_is_taken_up(out, popout, varied):
    folder, write, _ = out
    varied("a.jpg")
    write("a.png", popout("detect a.jpg -o -").output)
    for options, status in (("", "done"), ("", "skipped"), ("--mask", "done")):
        assert popout(f"detect a.jpg -o {folder} --json {options}").statuses == [status]


def test_an_edited_photo_is_the_same_but_the_next_cards_is_not(popout, disc):
    def run(pixels, taken):
        tags = Image.Exif()
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
        Image.fromarray(pixels).save("IMG_1.jpg", exif=tags)
        return popout("detect IMG_1.jpg -o out --json").statuses

    assert run(disc[0], "2020:01:01 10:00:00") == ["done"]
    assert run(disc[0][::-1], "2020:01:01 10:00:00") == ["done"]
    assert run(disc[0][:, ::-1], "2020:06:01 12:00:00") == ["failed"]


def test_bytes_decide_and_not_times(popout, varied):
    varied("in/a.jpg", "in/b.jpg")
    popout("detect in -o first")
    shutil.copytree("first", "out", copy_function=shutil.copyfile)
    edited = Path("out/b.png")
    edited.write_bytes(edited.read_bytes()[::-1])

    def disguise():
        """Until the clock of the disk has ticked, not even the time of this change would differ."""
        shutil.copystat("first/b.png", edited)
        return edited.stat().st_ctime_ns > Path("first/b.png").stat().st_ctime_ns

    eventually(disguise)
    assert popout("detect in -o out --mask --json").statuses == ["done", "failed"]


def test_a_file_named_outright_is_replaced_as_by_cp(popout, varied):
    varied("a.jpg")
    mine = Path("mine.png")
    mine.write_bytes(b"old")
    mine.chmod(0o600)
    Path("link.png").symlink_to(mine)
    assert popout("detect a.jpg -o link.png").status == 0
    assert Path("link.png").is_symlink()
    assert (Image.open(mine).mode, stat.S_IMODE(mine.stat().st_mode)) == ("L", 0o600)
    mine.chmod(0o400)
    assert "mine.png is read-only; --force" in popout("cutout a.jpg -o mine.png").errors
    assert Image.open(mine).mode == "L"
    assert popout("cutout a.jpg -o mine.png --force").status == 0
    assert Image.open(mine).mode == "RGBA"


def test_a_name_that_the_user_never_typed_follows_the_rule(popout, varied, listing):
    varied("a.jpg")
    Path("x_1x1.jpg").write_bytes(b"mine")
    line = "crop a.jpg -o x.jpg --aspect 9:16 --aspect 1:1"
    assert "x_1x1.jpg exists" in popout(line).errors
    assert (listing("."), Path("x_1x1.jpg").read_bytes()) == (["a.jpg", "x_1x1.jpg"], b"mine")
    Path("x_1x1.jpg").unlink()
    assert [popout(f"{line} {options}").status for options in ("", "--tight")] == [0, 0]


def test_a_link_in_an_outputs_place_is_the_users(popout, varied):
    varied("a.jpg")
    Path("out").mkdir()
    Path("out/a.png").symlink_to("elsewhere.png")
    assert popout("detect a.jpg -o out").status == 1
    assert Path("out/a.png").is_symlink()


def test_what_was_piped_in_is_not_replaced(popout, varied):
    varied("s.png")
    content = Path("s.png").read_bytes()
    assert "is an input" in popout("detect - -o s.png", content).errors
    assert Path("s.png").read_bytes() == content


@pytest.mark.parametrize("force", ["", "--force"])
def test_photos_in_an_output_folder_within_the_input_are_named_and_kept(force, popout, varied):
    varied("in/a.jpg", "in/b.jpg", "in/sub/b.png")
    before = Path("in/sub/b.png").read_bytes()
    outcome = popout(f"detect in -o in/sub --json {force}")
    assert outcome.statuses == ["done", "failed"]
    assert "Left out:\n  in/sub/b.png (lies in the output folder)\n" in outcome.errors
    assert Path("in/sub/b.png").read_bytes() == before


@pytest.mark.parametrize("before_rename", [True, False])
@pytest.mark.parametrize("other", ["card1 --mask --force", "card2"])
def test_a_run_that_is_overtaken_loses_and_mistakes_nothing(
    other, before_rename, popout, varied, started, monkeypatch
):
    def paused(self, content, **options):
        stamp = None if before_rename else write(self, content, **options)
        if self.name == "a.png" and not overtaken:
            with started(f"detect {other} -o out --method ft") as process:
                process.communicate()
            overtaken.append(Path("out/a.png").read_bytes())
        return stamp or write(self, content, **options)

    varied("card1/a.jpg", "card2/a.jpg")
    write, overtaken = LocalPath.write, []
    monkeypatch.setattr(LocalPath, "write", paused)
    popout("detect card1 -o out")
    if other == "card2":
        assert Path("out/a.png").read_bytes() == overtaken[0]
    else:
        assert popout("detect card1 -o out").status == 0
        assert Path("out/a.png").read_bytes() == popout("detect card1/a.jpg -o -").output


def test_new_weights_under_the_same_version_redo_the_work(popout, varied, monkeypatch):
    varied("a.jpg")
    weights = Path("package/networks/weights").absolute()
    weights.mkdir(parents=True)
    monkeypatch.setattr(fingerprints, "_PACKAGE", weights.parents[1])
    monkeypatch.setattr("popout.batch.ledger.installation", fingerprints.installation.__wrapped__)
    for name, content, status in [
        ("fast.onnx", b"1", "done"),
        ("fast.onnx", b"1", "skipped"),
        ("fast.onnx", b"2", "done"),
        ("new.safetensors", b"3", "done"),
    ]:
        (weights / name).write_bytes(content)
        assert popout("detect a.jpg -o out --json").statuses == [status]


@pytest.fixture
def first_ledger(popout, monkeypatch):
    """`in`, and the `in/out` that `cutout in -o in/out -m ft` of the first release wrote.

    Never regenerate it. The photos get their paths and stamps of that time, which a clone loses.
    """
    shutil.copytree(FIRST_LEDGER / "in", "in")
    stamps = json.loads((FIRST_LEDGER / "stamps.json").read_text())
    for name, (_, stamp) in stamps.items():
        os.utime(name, ns=(stamp[1], stamp[1]))
    then = {name: [(path, tuple(stamp))] for name, (path, stamp) in stamps.items()}
    now = jobs.Job.source_states
    monkeypatch.setattr(
        jobs.Job, "source_states", lambda job: then.get(job.name, now(job)[:1]) + now(job)[1:]
    )


def test_the_first_ledgers_outputs_are_passed_over_and_replaced(first_ledger, popout):
    assert len(popout("detect in --json").records) == 2
    Path("in/out/b.png").write_bytes(b"retouched")
    assert popout("cutout in -o in/out --method ft --trim --json").statuses == ["done", "failed"]
    assert Path("in/out/b.png").read_bytes() == b"retouched"
    assert popout("cutout in -o in/out --method ft --trim --json").statuses == ["skipped", "failed"]


def test_the_first_ledgers_photos_are_known_when_results_change(first_ledger, popout):
    line = "cutout in -o in/out --method ft --set blur=9 --background white --json"
    assert popout(line).statuses == ["done", "done"]


def test_the_first_ledgers_photos_are_known_when_they_get_masks(first_ledger, popout):
    Image.open("in/out/a.png").getchannel("A").save("mask.png")
    assert popout("cutout in/a.png -o in/out -m ft --masks mask.png --json").statuses == ["done"]


def test_the_first_ledgers_results_are_kept_if_their_photo_has_moved(first_ledger, popout):
    Path("moved").mkdir()
    Path("in/a.png").rename("moved/a.png")
    (record,) = popout("cutout moved -o in/out --method ft --json").records
    assert record["error"].endswith("is not known to come from this photo; --force replaces it")


def test_the_first_ledgers_results_are_safe_from_namesakes(first_ledger, popout):
    Path("card2").mkdir()
    shutil.copy("in/b.png", "card2/a.png")
    assert popout("cutout card2 -o in/out --method ft --json").statuses == ["failed"]
    assert Path("in/out/a.png").read_bytes() == (FIRST_LEDGER / "in/out/a.png").read_bytes()
