import json
import os
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image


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
