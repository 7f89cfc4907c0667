import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import popout as library


def test_detect_writes_a_map_a_mask_or_an_overlay(popout, photos, disc):
    photos("a.png")
    subject = library.detect("a.png")
    for name, flag in (("map", ""), ("mask", "--mask"), ("overlay", "--overlay")):
        assert popout(f"detect a.png -o {name}.png {flag}").status == 0
    assert np.abs(np.asarray(Image.open("map.png")) / 255 - subject.map).max() < 0.002
    assert np.array_equal(Image.open("mask.png"), subject.mask() * 255)
    assert np.array_equal(Image.open("overlay.png"), subject.overlay())


def test_alpha_is_the_cutouts_opacity(popout, photos):
    photos("a.png")
    popout("detect a.png -o alpha.png --alpha")
    popout("cutout a.png -o cutout.png")
    assert np.array_equal(Image.open("alpha.png"), Image.open("cutout.png").getchannel("A"))


def test_json_describes_each_photo_and_needs_no_output(popout, photos, listing):
    photos("a.png")
    (record,) = popout("detect a.png --json").records
    assert (record["input"], record["size"], record["found"]) == ("a.png", [160, 120], True)
    assert record["objects"][0]["box"] == pytest.approx([61, 27, 120, 86], abs=1)
    assert listing(".") == ["a.png"]


def test_settings_reach_the_method(popout, photos):
    photos("a.png")
    popout("detect a.png -o m.png --method ft --set blur=20 --preset paper --no-refine")
    assert np.array_equal(Image.open("m.png"), library.detect("a.png", blur=20).map_image())
    assert not np.array_equal(Image.open("m.png"), library.detect("a.png").map_image())


def test_refine_pairs_photos_with_maps(popout, photos, disc, listing):
    photos("in/x/a.jpg")
    Path("maps/x").mkdir(parents=True)
    Image.fromarray(disc[1]).resize((80, 60)).save("maps/x/a_RC.png")
    assert popout("refine in maps -o out --preset paper").status == 0
    expected = library.refine("in/x/a.jpg", "maps/x/a_RC.png", preset="paper").map_image()
    assert np.array_equal(Image.open("out/x/a.png"), expected)
    assert popout("refine in maps -o maps").status == 2
    Image.fromarray(disc[1]).resize((60, 60)).save("maps/x/a_RC.png")
    assert "a_RC.png: 60x60 has the aspect ratio" in popout("refine in maps -o out").errors
    photos("maps/stray.png")
    outcome = popout("refine in maps -o out")
    assert (outcome.status, outcome.errors) == (1, "popout: maps/stray.png: has no partner in in\n")


@pytest.mark.parametrize(
    ("options", "path", "format", "mode"),
    [
        ("-o c.png", "c.png", "PNG", "RGBA"),
        ("-o c.WEBP", "c.WEBP", "WEBP", "RGBA"),
        ("-o c.avif", "c.avif", "AVIF", "RGBA"),
        ("-o c.jpg --background white", "c.jpg", "JPEG", "RGB"),
        ("-o out --format jpeg --background blur", "out/a.jpg", "JPEG", "RGB"),
        ("-o v1.0/ --background a.png", "v1.0/a.png", "PNG", "RGB"),
    ],
)
def test_a_cutouts_bytes_match_its_extension(options, path, format, mode, popout, photos):
    photos("a.png")
    assert popout(f"cutout a.png {options}").status == 0
    assert (Image.open(path).format, Image.open(path).mode) == (format, mode)


def test_cutout_is_the_librarys(popout, photos):
    photos("a.png")
    popout("cutout a.png -o c.png --trim --margin 4 --keep largest")
    expected = library.detect("a.png").keep("largest").cutout(trim=True, margin=4)
    assert np.array_equal(Image.open("c.png"), expected)


def test_a_turned_photo_comes_out_upright_and_untagged(popout, disc):
    tags = Image.Exif()
    tags[274] = 6
    Image.fromarray(np.rot90(disc[0])).save("a.jpg", exif=tags)
    popout("cutout a.jpg -o c.png")
    assert Image.open("c.png").getbbox() == pytest.approx((61, 27, 120, 86), abs=3)
    assert not Image.open("c.png").getexif()


def test_no_subject_fails_a_cutout_but_not_a_map_or_crop(popout, listing):
    Image.new("RGB", (60, 40), "teal").save("flat.png")
    outcome = popout("cutout flat.png -o c.png")
    assert (outcome.status, outcome.errors.count("\n")) == (1, 1)
    assert outcome.errors.startswith("popout: flat.png: no subject found; another method")
    assert listing(".") == ["flat.png"]
    assert popout("detect flat.png -o m.png").status == 0
    assert popout("crop flat.png --aspect 1:1").output == b"flat.png\t1:1\t10\t0\t50\t40\n"


def test_crops_are_named_by_aspect_and_share_one_analysis(popout, photos, listing, monkeypatch):
    photos("a.png")
    calls, analyse = [], library.Pipeline.__call__
    monkeypatch.setattr(library.Pipeline, "__call__", lambda *a: calls.append(a) or analyse(*a))
    (record,) = popout("crop a.png -o out --aspect 9:16 --aspect 1:1 --json").records
    assert len(calls) == 1
    assert listing("out") == ["a_1x1.png", "a_9x16.png"]
    for crop, path in zip(record["crops"], record["outputs"], strict=True):
        assert np.array_equal(Image.open(path), Image.open("a.png").crop(crop["box"]))
    popout("crop a.png -o t.jpg --size 300x200 --tight")
    assert Image.open("t.jpg").size == (300, 200)


def test_favouring_the_top_can_be_turned_off(popout):
    figure = np.zeros((400, 200), np.uint8)
    figure[40:90, 90:110] = figure[90:, 70:130] = 255
    Image.fromarray(figure).save("a.png")
    for flag, head_kept in (("", True), ("--no-favour-top", False)):
        (record,) = popout(f"crop a.png --aspect 1:1 --json {flag}").records
        assert (record["crops"][0]["box"][1] <= 40) == head_kept


def test_pipes(popout, photos):
    photos("a.jpg")
    popout("cutout a.jpg -o c.png")
    content = Path("a.jpg").read_bytes()
    for line in ("cutout - -o -", "cutout -", "cutout a.jpg -o -"):
        assert popout(line, content).output == Path("c.png").read_bytes()
    assert Image.open(io.BytesIO(popout("detect - --format webp", content).output)).format == "WEBP"
    assert popout("detect -", b"").errors == "popout: -: the file is empty\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detect in -o out --method fsat", "unknown method 'fsat'"),
        ("detect in -o out --set blurr=1", "did you mean 'blur'"),
        ("detect in -o out --set blur", "KEY=VALUE"),
        ("detect in -o out --set method=ft", "use --method"),
        ("detect in -o out --preset best", "unknown preset"),
        ("detect in -o out --device tpu", "unknown device"),
        ("detect in -o out --model absent.popout", "absent.popout"),
        ("detect in -o out --mask --overlay", "one of"),
        ("detect in -o out --mask --alpha", "one of --mask and --alpha"),
        ("detect in -o out --keep none", "keep is"),
        ("detect in", "-o"),
        ("detect in -o out.png", "need a folder"),
        ("detect in -o -", "one photo"),
        ("detect in/a.jpg -o - --json", "standard output"),
        ("detect in/a.jpg -o out.bmp", "cannot write 'bmp'"),
        ("detect in/a.jpg -o out.png --format webp", "contradicts"),
        ("detect in/a.jpg -o out.png --max-megapixels 0.01", "limit of 0.01 megapixels"),
        ("detect absent.jpg -o out.png", "absent.jpg: No such file"),
        ("detect absent -o out", "absent: No such file"),
        ("cutout in/a.jpg -o out.jpg", "--background"),
        ("cutout in/a.jpg -o out.png --at 40 30", "a point is X,Y"),
        ("crop in/a.jpg -o out.png --size 40 30", "WIDTHxHEIGHT"),
        ("cutout in -o out --background whyte", "whyte"),
        ("cutout in -o out --margin wide", "margin"),
        ("crop in -o out", "--aspect"),
        ("crop in -o out --aspect 0:1", "aspect"),
        ("crop in -o out --size 100", "WIDTHxHEIGHT"),
        ("crop in/a.jpg -o - --aspect 1:1 --aspect 2:1", "one picture"),
        ("methods nothing", "unknown method"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(line, message, popout, photos):
    photos("in/a.jpg", "in/b.jpg")
    outcome = popout(line)
    assert outcome.status in (1, 2)
    assert outcome.errors.count("\n") == 1
    assert message in outcome.errors
    assert [path.name for path in Path().iterdir()] == ["in"]


def test_methods_lists_every_method_with_its_parameters(popout):
    entries = {entry["name"]: entry for entry in popout("methods --json").records}
    assert entries["ft"]["parameters"]["blur"]["value"] == 2
    assert entries["refinement"]["parameters"]
    assert b"blur=2" in popout("methods ft").output


def test_help_imports_nothing_heavy():
    program = (
        "import atexit, sys; from popout.cli import main\n"
        "atexit.register(lambda: print({'numpy', 'PIL', 'rich'} & set(sys.modules)))\n"
        "main(['cutout', '--help'])"
    )
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert "--background" in run.stdout
    assert run.stdout.endswith("set()\n")
