"""`--at`, `--masks` and their kin."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def mask_in(name):
    return np.asarray(Image.open(name)) > 127


def test_a_point_outside_fails_only_that_photo(popout, save, disc, sam_weights):
    photo, mask = disc
    save(photo, "in/large.png")
    save(photo[:50], "in/small.png")
    outcome = popout("detect in -o out --mask --at 90,56 --json")
    assert outcome.statuses == ["done", "failed"]
    assert "the point 90,56 lies outside the photo of 160x50" in outcome.records[1]["error"]
    assert (mask_in("out/large.png") != mask).mean() < 0.01


def test_a_missing_network_is_one_error_and_only_for_those_who_point(popout, photos, monkeypatch):
    photos("in/a.png", "in/b.png")
    monkeypatch.setenv("POPOUT_SAM", "in")
    outcome = popout("cutout in -o out --remove 5%,5%")
    assert outcome.status
    assert outcome.errors.count("holds no model.safetensors of facebook/sam2.1-hiera-tiny") == 1
    assert not list(Path().glob("out/*.png"))
    assert popout("cutout in -o out").status == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--at 5", "a point is X,Y"),
        ("--box 9,9,1,1", "has no area"),
        ("--class 2", "say how to read --masks"),
        ("--strokes nowhere.png", "nowhere.png"),
        ("--masks nowhere", "nowhere: No such file"),
        ("--masks masks", "in/b.png: has no partner in masks"),
    ],
)
def test_mistakes_stop_the_run_before_it_starts(popout, photos, save, disc, options, message):
    photos("in/a.png", "in/b.png")
    save(disc[1], "masks/a.png")
    outcome = popout(f"cutout in -o out {options}")
    assert outcome.status
    assert outcome.errors.count(message) == 1
    assert not Path("out").exists()


@pytest.mark.parametrize("masks", ["masks", "in/masks", "in"])
def test_only_the_photo_whose_mask_changed_is_done_again(popout, photos, save, disc, masks):
    photos("in/a.jpg", "in/b.jpg")
    save(disc[1], f"{masks}/a_mask.png", f"{masks}/b_mask.png")
    line = f"detect in -o out --mask --masks {masks} --json"
    assert popout(line).statuses == ["done", "done"]
    Path(masks, "b_mask.png").unlink()
    save(~disc[1], f"{masks}/b_mask.png")
    assert popout(line).statuses == ["skipped", "done"]
    assert np.array_equal(mask_in("out/a.png"), disc[1])
    assert np.array_equal(mask_in("out/b.png"), ~disc[1])


def test_a_photo_is_done_again_when_its_classes_are_renamed(popout, photos):
    photos("in/a.jpg")
    Path("yolo").mkdir()
    Path("yolo/a.txt").write_text("0 0 0 .4 0 .4 1 0 1\n1 .6 0 1 0 1 1 .6 1\n")
    line = "detect in -o out --mask --masks yolo --class cat --json"
    for names, column in [("cat\ndog", 10), ("dog\ncat", -10)]:
        Path("yolo/classes.txt").write_text(names)
        assert popout(line).statuses == ["done"]
        assert mask_in("out/a.png")[:, column].all()
    assert popout(line).statuses == ["skipped"]


def test_a_class_may_be_called_white(popout, photos):
    photos("a.jpg")
    Path("a.txt").write_text("0 0 0 .4 0 .4 1 0 1\n")
    Path("classes.txt").write_text("white")
    assert popout("detect a.jpg -o out.png --mask --masks a.txt").status == 0
    assert mask_in("out.png")[:, 10].all()


def test_a_photo_is_done_again_when_its_strokes_or_window_change(popout, photos, save):
    photos("in/a.jpg")
    line = "crop in -o out --strokes strokes.png --json --window 0,0,50,"
    save(np.zeros((120, 160, 4), np.uint8), "strokes.png")
    assert [popout(line + bottom).statuses for bottom in ("50", "50", "60")] == [
        ["done"],
        ["skipped"],
        ["done"],
    ]
    Path("strokes.png").unlink()
    save(np.full((60, 80, 4), 255, np.uint8), "strokes.png")
    assert popout(line + "60").statuses == ["done"]


def test_masks_that_popout_wrote_or_exported_come_back(popout, photos):
    photos("in/a.jpg", "in/b.jpg")
    assert popout("detect in -o masks --mask --coco all.json").status == 0
    for number, masks in enumerate(["masks", "all.json", "masks/b.png"]):
        assert popout(f"detect in/a.jpg -o {number}.png --mask --masks {masks}").status == 0
        assert (mask_in(f"{number}.png") != mask_in("masks/a.png")).mean() < 1e-3


@pytest.mark.parametrize("line", ["-o masks --masks masks", "-o masks/a.png --masks masks/a.png"])
def test_masks_are_never_overwritten(popout, photos, save, disc, contents, line):
    photos("a.jpg")
    save(disc[1], "masks/a.png")
    before = contents()
    assert popout(f"cutout a.jpg {line} --force").status
    assert contents() == before


@pytest.mark.parametrize(
    "option", ["--masks big.png", "--strokes big.png", "--masks frame.json", "--masks runs.json"]
)
def test_the_limit_of_pixels_holds_for_masks_and_strokes(popout, photos, save, disc, option):
    photos("a.jpg")
    save(disc[1].repeat(2, 0).repeat(2, 1), "big.png")
    for name, (width, height) in {"frame": (320, 240), "runs": (160, 120)}.items():
        runs = {"size": [240, 320], "counts": [38_400, 38_400]}
        labels = {
            "images": [{"id": 1, "file_name": "a.jpg", "width": width, "height": height}],
            "annotations": [{"image_id": 1, "category_id": 1, "segmentation": runs}],
        }
        Path(f"{name}.json").write_text(json.dumps(labels))
    line = f"detect a.jpg -o out.png {option} --max-megapixels"
    assert "320x240 is larger than the limit of 0.05 megapixels" in popout(f"{line} 0.05").errors
    assert popout(f"{line} 0.08").status == 0


def test_classes_and_strokes(popout, photos, save, disc):
    photos("a.jpg")
    labels, strokes = disc[1] * np.uint8(2), np.zeros((120, 160, 4), np.uint8)
    labels[:10], strokes[-10:] = 1, 255
    save(labels, "labels.png")
    save(strokes, "strokes.png")
    popout("detect a.jpg -o out.png --mask --masks labels.png --class 2 --strokes strokes.png")
    assert np.array_equal(mask_in("out.png"), disc[1] | (strokes[..., 3] > 0))


@pytest.mark.parametrize("command", ["cutout", "crop -a 1:3"])
@pytest.mark.parametrize("choice", ["--at 9,9", "--box 5,5,70,70", "--add 9,9", "--strokes s.png"])
def test_what_was_chosen_by_hand_is_not_doubted(popout, save, disc, sam_weights, command, choice):
    save(disc[0], "a.png")
    save(np.pad(np.full((9, 9, 4), 255, np.uint8), [(0, 111), (0, 151), (0, 0)]), "s.png")
    outcome = popout(f"{command} a.png --method center {choice} --json")
    assert outcome.records[0]["confidence"] == 1
    assert "Doubtful" not in outcome.errors
