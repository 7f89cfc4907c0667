import json
import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from popout import Model


@pytest.fixture
def run(examples, save, popout_command):
    """Runs a command line in a folder with photos, masks and cut-outs."""
    for index, (photo, mask) in enumerate(zip(*examples(range(3)), strict=True)):
        cutout = np.dstack([photo, np.uint8(mask) * 255])
        for folder, picture in {"photos": photo, "masks": mask, "cutouts": cutout}.items():
            save(picture, f"{folder}/{index}.png")
    return lambda line: popout_command(*line.split(" "))


def test_learn_add_and_detect(run, example, dice):
    for folder in ("photos", "masks"):
        Path(folder, "2.png").rename(f"{folder}/2\x1b[2J.png")
    status, text, _ = run("learn photos masks -o my.popout --descriptor compact --detail 10")
    assert status == 0
    assert float(re.search(r"Cross-validated Dice: ([\d.]+)", text)[1]) > 0.9
    assert r"2\x1b[2J.png" in text

    report = json.loads(run("learn cutouts --add my.popout -o my.popout --json")[1])
    assert (report["examples"], report["descriptor"], len(report["scores"])) == (6, "compact", 3)

    photo, mask = example(100)
    Image.fromarray(photo).save("new.png")
    assert run("detect new.png --model my.popout --mask -o found.png")[0] == 0
    assert dice(np.array(Image.open("found.png")) > 0, mask) > 0.9


def test_a_model_is_replaced_only_by_its_extension_or_by_force(run):
    learn = "learn photos/0.png masks/0.png -o my.popout --descriptor gist --detail 4"
    assert run(learn)[0] == 0
    before = Path("my.popout").read_bytes()
    Path("other.popout").write_bytes(before)
    for line in (learn, f"{learn} --add other.popout"):
        status, _, complaint = run(line)
        assert (status, Path("my.popout").read_bytes()) == (2, before)
        assert "--add my.popout" in complaint
    assert run(f"{learn} --add other.popout --force")[0] == 0
    assert Model.load("my.popout").examples == 2


def test_two_additions_at_once_both_count(run):
    run("learn photos/0.png masks/0.png -o my.popout --descriptor gist --detail 4")
    program = [sys.executable, "-c", "from popout.cli import main; main()", "learn"]
    options = ["--add", "my.popout", "-o", "my.popout", "--jobs", "1"]
    runs = [
        subprocess.Popen([*program, f"photos/{name}", f"masks/{name}", *options])
        for name in ("1.png", "2.png")
    ]
    assert [each.wait() for each in runs] == [0, 0]
    assert Model.load("my.popout").examples == 3


def test_jobs_reach_blas_and_opencv(run):
    run("learn absent masks -o my.popout --jobs 3")
    assert (os.environ["OPENBLAS_NUM_THREADS"], cv2.getNumThreads()) == ("3", 3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("photos -o my.popout", "0.png: has no transparency"),
        ("absent masks -o my.popout", "absent"),
        ("photos masks -o photos", "needs a plain file"),
        ("photos masks -o masks/0.png/my.popout", "is no writable folder"),
        ("photos masks -o masks/0.png", "exists and is not a model"),
        ("photos masks -o masks/0.png --force", "exists and is not a model"),
        ("photos masks -o my.popout --add masks/0.png", "not a popout model"),
        ("photos masks -o my.popout --descriptor sift", "unknown descriptor"),
    ],
)
def test_a_fault_gets_one_line_and_writes_nothing(run, contents, arguments, cause):
    before = contents()
    status, text, complaint = run(f"learn {arguments}")
    assert status != 0
    assert (text, complaint.count("\n")) == ("", 1)
    assert cause in complaint
    assert contents() == before
