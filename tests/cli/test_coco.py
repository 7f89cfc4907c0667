"""`detect --coco`."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

from popout import evaluate
from popout.batch import runner

# pycocotools has not caught up with NumPy 2.
pytestmark = pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")


def names_in(file):
    return [image["file_name"] for image in json.loads(Path(file).read_text())["images"]]


def test_pycocotools_and_eval_read_back_the_masks(popout, photos):
    photos("in/sub/disc.jpg")
    y, x = np.mgrid[:120, :200]
    shapes = (abs(np.hypot(y - 60, x - 55) - 30) < 10) | (np.hypot(y - 40, x - 160) < 15)
    tags = Image.Exif()
    tags[274] = 3
    Image.fromarray(np.uint8(shapes[..., None] * (200, 0, 0) + 40)).save("in/ring.jpg", exif=tags)
    Image.new("RGB", (40, 30)).save("in/blank.png")
    outcome = popout("detect in -o masks --mask --coco out/all.json --json")
    assert outcome.status == 0
    assert not any("coco" in record for record in outcome.records)

    coco = COCO("out/all.json")
    found = {}
    for image in coco.imgs.values():
        mask = np.array(Image.open(Path("masks", image["file_name"]).with_suffix(".png"))) > 0
        found[image["file_name"]] = objects = coco.imgToAnns[image["id"]]
        parts = [coco.annToMask(each) for each in objects]
        assert np.array_equal(sum(parts, np.zeros((image["height"], image["width"]))), mask)
        for each, part in zip(objects, parts, strict=True):
            left, top, width, height = each["bbox"]
            assert Image.fromarray(part).getbbox() == (left, top, left + width, top + height)
            assert each["area"] == part.sum()
    assert {name: len(objects) for name, objects in found.items()} == {
        "blank.png": 0,
        "ring.jpg": 2,
        "sub/disc.jpg": 1,
    }
    assert not coco.annToMask(found["ring.jpg"][0])[60, 145]
    assert evaluate("masks", "out/all.json", "in").mae == 0


def test_the_file_is_whole_when_photos_are_skipped(popout, photos, monkeypatch):
    photos("in/a.jpg")
    popout("detect in -o out")
    photos("in/b.jpg")
    assert popout("detect in --coco plain.json").status == 0
    assert popout("detect in -o out --coco resumed.json --json").statuses == ["skipped", "done"]
    monkeypatch.setattr(runner, "run", None)
    assert popout("detect in -o out --coco skipped.json").status == 0
    assert names_in("plain.json") == ["a.jpg", "b.jpg"]
    assert len({Path(f"{run}.json").read_bytes() for run in ("plain", "resumed", "skipped")}) == 1


def test_namesakes_stay_apart_and_failures_are_left_out(popout, photos):
    photos("card1/a.jpg", "card2/a.jpg", "card2/c.jpg")
    Path("card2/b.jpg").touch()
    assert popout("detect card1 card2 --coco all.json").status == 1
    assert popout("detect card2/b.jpg --coco all.json").status == 1
    assert names_in("all.json") == ["card1/a.jpg", "card2/a.jpg", "c.jpg"]


def test_it_replaces_its_own_file_but_no_labels_and_no_input(popout, photos, contents):
    photos("a.jpg", "b.jpg")
    Path("drawn.json").write_text('{"images": [], "annotations": []}')
    Path("photo.json").write_bytes(Path("a.jpg").read_bytes())
    popout("detect a.jpg --coco own.json")
    Path("own.json").chmod(0o444)
    before = contents()
    refusals = {"drawn.json": "--force", "own.json": "read-only", "b.jpg --force": ".json"}
    for options, cause in (refusals | {"photo.json --force": "is an input"}).items():
        outcome = popout(f"detect photo.json --coco {options}")
        assert (outcome.status, cause in outcome.errors) == (2, True)
    assert contents() == before
    Path("own.json").chmod(0o644)
    popout("detect b.jpg --coco own.json")
    popout("detect b.jpg --coco drawn.json --force")
    assert names_in("own.json") == names_in("drawn.json") == ["b.jpg"]


def test_labels_that_were_corrected_in_its_own_file_survive(popout, photos):
    photos("a.jpg")
    popout("detect a.jpg --coco own.json")
    labels = json.loads(Path("own.json").read_text())
    labels["categories"][0]["name"] = "ball"
    Path("own.json").write_text(json.dumps(labels))
    assert "changed outside popout" in popout("detect a.jpg --coco own.json").errors
    assert json.loads(Path("own.json").read_text()) == labels
