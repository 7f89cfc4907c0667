import os
import subprocess
from pathlib import Path

from PIL import Image


def inputs(outcome):
    return [record["input"] for record in outcome.records]


def test_only_popouts_own_outputs_are_passed_over(popout, varied):
    varied("x.jpg", "y.jpg", "lib/a.jpg")
    popout("crop x.jpg y.jpg -o lib/2026/ --aspect 1:1 --format png")
    varied("lib/2026/b.jpg", "lib/2026/deep/c.jpg", "lib/2026/y_1x1.png")
    os.utime("lib/2026/x_1x1.png", (0, 0))
    expected = ["lib/a.jpg", "lib/2026/b.jpg", "lib/2026/y_1x1.png", "lib/2026/deep/c.jpg"]
    assert inputs(popout("cutout lib -o out --json")) == expected


def test_refine_passes_over_its_outputs_but_not_the_maps(popout, varied):
    varied("in/a.jpg")
    popout("detect in -o in/maps")
    for status in ("done", "skipped"):
        assert popout("refine in in/maps -o in/better --json").statuses == [status]


def test_loops_and_pipes_are_named_and_the_rest_finish(popout, varied):
    varied("in/a.jpg")
    os.mkfifo("in/x.jpg")
    Path("in/self").symlink_to("self")
    Path("in/up").symlink_to(".")
    outcome = popout("detect in -o out --json")
    assert (outcome.status, outcome.statuses) == (0, ["done"])
    for named in ("in/x.jpg (not a plain file)", "in/self (a link", "in/up (a link"):
        assert named in outcome.errors


def test_an_unreadable_folder_is_named_and_the_rest_finish(popout, varied, monkeypatch):
    def guarded(folder):
        if "lost+found" in str(folder):
            raise PermissionError(13, "Permission denied")
        return scandir(folder)

    varied("in/lost+found/a.jpg", "in/z/b.jpg", "maps/z/b.png")
    scandir = os.scandir
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", guarded)  # A mode would not keep root out.
        outcome, refined = popout("detect in -o out --json"), popout("refine in maps --json")
    assert (outcome.status, outcome.statuses, refined.statuses) == (1, ["done"], ["done"])
    assert "Left out:\n  in/lost+found (Permission denied)" in outcome.errors
    assert "in/lost+found: left out: Permission denied" in refined.errors


def test_a_very_deep_tree_is_mirrored(popout, disc):
    deep = "d/" * 1100
    subprocess.run(["mkdir", "-p", f"in/{deep}"], check=True)
    try:
        Image.fromarray(disc[0]).save(f"in/{deep}a.png")
        assert popout("detect in -o out").status == 0
        assert Path(f"out/{deep}a.png").is_file()
    finally:
        subprocess.run(["rm", "-rf", "in", "out"], check=True)  # Python's own would recurse.


def test_the_summary_says_when_only_the_first_frame_was_used(popout, disc):
    frames = [Image.fromarray(disc[0]), Image.fromarray(disc[0][::-1])]
    frames[0].save("a.tif", save_all=True, append_images=frames[1:])
    frames[0].save("b.tif")
    for _ in ("done", "skipped"):
        outcome = popout("detect a.tif b.tif -o out --json")
        assert "Only the first frame or page was used:\n  a.tif (of 2)\n" in outcome.errors
        assert [record.get("frames") for record in outcome.records] == [2, None]
