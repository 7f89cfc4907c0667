"""Crops with faces, canvases and split objects, from the command."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from popout.outputs.faces import FaceFinder

ASTRONAUT = Path(__file__).parents[2] / "examples/astronaut.jpg"


def save_boxes(name, count):
    photo = np.random.default_rng(0).integers(60, 70, (150, 400, 3), np.uint8)
    for index in range(count):
        photo[40 : 110 - 10 * index, 30 + 120 * index : 90 + 120 * index] = (240, 30, 30)
    Path(name).parent.mkdir(exist_ok=True)
    Image.fromarray(photo).save(name)


def test_a_crop_keeps_the_face_and_tells_what_it_lost(popout):
    shutil.copy(ASTRONAUT, "a.jpg")
    outcome = popout("crop a.jpg -m fast -a 16:9 --json")
    (record,) = outcome.records
    (crop,) = record["crops"]
    assert crop["box"][1] < record["faces"][0][1] < record["focus"][1] < crop["box"][3]
    assert crop["lost"]["faces"] == []
    assert f"a.jpg (the 16:9 crop cuts {crop['lost']['share']:.0%} of the" in outcome.errors
    for option in ("--pad blur", "--head"):
        assert "warnings" not in popout(f"crop a.jpg -m fast -a 16:9 --json {option}").records[0]
    assert "cuts the face" in popout("crop a.jpg -m fast -a 3:1 --no-favour-top").errors


def test_head_says_when_there_is_no_face(popout, photos, listing):
    photos("a.png")
    assert "no face was found" in popout("crop a.png --head -o out").errors
    assert listing("out") == ["a_head.png"]


def test_crops_of_jpegs_are_jpegs_whatever_their_names(popout, photos, listing):
    photos("in/a.jpg", "in/b.png")
    shutil.copy("in/a.jpg", "in/c.png")
    Image.open("in/b.png").convert("RGBA").rotate(20).save("in/d.jpg", "png")
    assert popout("crop in -o out -a 1:1").status == 0
    assert listing("out") == ["a_1x1.jpg", "b_1x1.png", "c_1x1.jpg", "d_1x1.png"]
    formats = [Image.open(f"out/{name}").format for name in listing("out")]
    assert formats == ["JPEG", "PNG", "JPEG", "PNG"]
    assert popout("crop in -o out -a 1:1 --json").statuses == ["skipped"] * 4
    piped = popout("crop - -o - -a 1:1", Path("in/a.jpg").read_bytes()).output
    assert Image.open(io.BytesIO(piped)).format == "JPEG"
    popout("crop in/a.jpg -o png -a 1:1 --format png")
    assert listing("png") == ["a_1x1.png"]


def test_only_json_makes_a_cutout_look_for_faces(popout, photos, monkeypatch):
    photos("a.png")
    with monkeypatch.context() as patch:
        patch.delattr(FaceFinder, "detections")
        assert popout("cutout a.png -o out").status == 0
    written = Path("out/a.png").stat().st_mtime_ns
    (record,) = popout("cutout a.png -o out --json").records
    assert (record["status"], record["faces"], record["outputs"]) == ("skipped", [], ["out/a.png"])
    assert Path("out/a.png").stat().st_mtime_ns == written
    monkeypatch.delattr(FaceFinder, "detections")
    assert popout("cutout a.png -o out --json").records == [record]


def test_a_canvas_has_its_size_and_a_great_enlargement_is_told(popout, photos):
    photos("a.png")
    outcome = popout("cutout a.png -o a.jpg -b white --canvas 600x400 --fill 80% --shadow --json")
    picture = np.asarray(Image.open("a.jpg"))
    assert picture.shape == (400, 600, 3)
    assert (picture[:, :90] == 255).all()
    assert outcome.records[0]["enlargement"] > 2
    assert "a.png (enlarged" in outcome.errors
    assert "enlarged" not in popout("cutout a.png -o b.png --canvas 60x40").errors


def test_split_writes_a_file_for_each_object_and_resumes(popout, listing):
    save_boxes("in/a.png", 3)
    save_boxes("in/b.png", 1)
    line = "cutout in -o out --split --json"
    first = popout(line).records
    assert listing("out") == ["a_1.png", "a_2.png", "a_3.png", "b_1.png"]
    heights = [Image.open(name).height for name in first[0]["outputs"]]
    assert heights == pytest.approx([70, 60, 50], abs=6)
    assert popout(line).records == [record | {"status": "skipped"} for record in first]
    Path("out/a_3.png").unlink()
    assert popout(line).statuses == ["done", "skipped"]
    assert popout(f"{line} --canvas 90x80").statuses == ["done", "done"]
    assert {Image.open(f"out/{name}").size for name in listing("out")} == {(90, 80)}


def test_split_replaces_no_file_of_the_users(popout):
    save_boxes("a.png", 2)
    Path("x_2.png").write_text("mine")
    assert popout("cutout a.png -o x.png --split").status == 1
    assert Path("x_2.png").read_text() == "mine"
    assert not Path("x_1.png").exists()


def test_split_refuses_too_many_objects(popout, monkeypatch):
    save_boxes("a.png", 3)
    monkeypatch.setattr("popout.tasks.cutout.MOST_SPLIT", 2)
    assert "--keep 2" in popout("cutout a.png -o out --split").errors
    assert popout("cutout a.png -o out --split --keep 2").status == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cutout --canvas 2000", "WIDTHxHEIGHT"),
        ("cutout --canvas 90000x90000", "megapixels"),
        ("cutout --canvas 90x90 --fill 120%", "1% to 100%"),
        ("cutout --fill 80%", "needs --canvas"),
        ("cutout --canvas 90x90 --margin 5%", "--fill sets"),
        ("crop -a 1:1 --pad whit", "'blur' or a colour"),
        ("crop --head --tight", "neither"),
    ],
)
def test_a_bad_option_is_one_line_before_any_work(popout, photos, line, cause):
    photos("a.png")
    outcome = popout(f"{line} a.png -o out")
    assert (outcome.status, outcome.errors.count("\n")) == (2, 1)
    assert cause in outcome.errors
    assert not Path("out").exists()
