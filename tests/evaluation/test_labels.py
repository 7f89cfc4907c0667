"""`learn`, `eval` and `compare` read the same labels alike."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout
from popout.io.annotations.coco import CocoWriter, entry_of

LEARN = ["-o", "my.popout", "--descriptor", "gist", "--detail", "6"]
COMPARE = ["-m", "ft", "--no-refine", "--timed", "0"]


@pytest.fixture
def commands(save, disc, popout_command):
    """Runs all three on the folders `photos` and `masks`; `maps` is right."""
    save(disc[0], "photos/a.jpg", "photos/b.jpg")
    save(disc[1], "maps/a.png", "maps/b.png")

    def ran(*options, masks="masks"):
        return [
            popout_command(*line, *options, "--json")
            for line in (
                ["eval", "maps", "--masks", masks, "--images", "photos"],
                ["compare", "photos", masks, *COMPARE],
                ["learn", "photos", masks, *LEARN],
            )
        ]

    return ran


def assert_read_rightly(outcomes, mask):
    assert [(status, errors) for status, _, errors in outcomes] == [(0, "")] * 3
    (scored,), (compared,), learned = (json.loads(output) for _, output, _ in outcomes)
    assert scored["dice"] == 1
    assert compared["dice"] > 0.95
    assert learned["labels"]["share"] == pytest.approx(mask.mean())


def assert_stopped(outcomes, *words):
    for status, output, errors in outcomes:
        assert (status, output, errors.count("\n")) == (1, "", 1)
        assert all(word in errors for word in words), errors
    assert not Path("my.popout").exists()


def test_two_labels_and_no_0(commands, save, mask):
    save(np.uint8(2 - mask), *(f"masks/{name}_Simple Segmentation.png" for name in "ab"))
    assert_stopped(commands(), "label 1, label 2", "--class")
    assert_stopped(commands("--class", "3"), "no mask holds label 3")
    assert_read_rightly(commands("--class", "1"), mask)
    assert popout.evaluate("maps", "masks", classes=1).dice == 1


def test_a_file_for_each_instance(commands, save, mask):
    left = np.arange(160) < 90
    for name in "ab":
        save(mask & left, f"masks/{name}_cat_1.png")
        save(mask & ~left, f"masks/{name}_cat_2.png")
    save(~mask, "masks/a_bobcat_1.png")
    assert_stopped(commands("--class", "dog"), "'dog'", "bobcat_1, cat_1, cat_2")
    assert_read_rightly(commands("--class", "cat"), mask)
    assert popout.evaluate("maps", "masks", classes="cat").dice == 1
    assert popout.evaluate("maps", "masks", classes="bobcat").empty_masks == 1
    Path("masks/a_bobcat_1.png").unlink()
    assert popout.evaluate("maps", "masks").dice == 1


def test_photos_turned_by_180_degrees(commands, save, disc, mask):
    tags = Image.Exif()
    tags[274] = 3
    for name in "ab":
        Image.fromarray(np.rot90(disc[0], 2)).save(f"photos/{name}.jpg", exif=tags)
        save(np.rot90(mask, 2), f"masks/{name}.png")
    assert_stopped(commands(), "EXIF", "--mask-orientation")
    assert_read_rightly(commands("--mask-orientation", "stored"), mask)


@pytest.mark.parametrize("masks", ["labels", "labels/coco.json"])
def test_a_file_that_holds_no_annotations_is_named(commands, masks):
    Path("labels").mkdir()
    Path("labels/coco.json").write_text("{}")
    assert_stopped(commands(masks=masks), "coco.json", "COCO, LabelMe or YOLO")


def test_annotations_in_place_of_masks(commands, mask, popout_command):
    writer = CocoWriter()
    for name in ("a.jpg", "b.jpg"):
        writer.add(name, (160, 120), [entry_of(mask, (0, 0, 160, 120), 1)])
    Path("photos/coco.json").write_bytes(writer.content())
    assert_stopped(commands("--class", "dog", masks="photos"), "'dog'", "subject (1)")
    assert_read_rightly(commands("--class", "subject", masks="photos/coco.json"), mask)
    assert "photos first" in popout_command("learn", "photos/coco.json", *LEARN, "--force")[2]
    _, output, _ = popout_command("learn", "photos", *LEARN, "--force")
    assert f"subject, {mask.mean():.1%} of the frame" in output


def test_learn_says_what_it_took_and_doubts_inverted_masks(commands, save, mask, popout_command):
    save(~mask * np.uint8(255), "masks/a.png", "masks/b.png")
    _, output, _ = popout_command("learn", "photos", "masks", *LEARN)
    assert f"white, {1 - mask.mean():.1%} of the frame" in output
    assert "--class 0" in output
    _, output, _ = popout_command("learn", "photos", "masks", *LEARN, "--class", "0", "--force")
    assert f"label 0, {mask.mean():.1%} of the frame" in output
    assert "--class 0" not in output


def test_a_map_of_another_aspect_is_scored_and_named(commands, save, mask, popout_command):
    save(mask, "masks/a.png", "masks/b.png")
    save(Image.fromarray(mask).resize((160, 140)), "maps/b.png")
    status, output, errors = popout_command("eval", "maps", "--masks", "masks", "--json")
    assert (status, errors.count("\n")) == (0, 1)
    assert "b.png: 160x140 has the aspect ratio" in errors
    assert json.loads(output)[0]["dice"] > 0.98


@pytest.mark.parametrize(
    ("folder", "classes"), [("class-index", ()), ("instances", ()), ("ilastik", 1)]
)
def test_exports_of_real_photos(data, folder, classes):
    root = data / "label-exports"
    assert popout.evaluate(root / "true", root / folder, classes=classes).dice == 1
