import json
import re

import numpy as np
import pytest
from PIL import Image

from popout.cli import main


@pytest.fixture
def run(examples, tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with photos, masks and cut-outs."""
    monkeypatch.chdir(tmp_path)
    for index, (photo, mask) in enumerate(zip(*examples(range(3)), strict=True)):
        cutout = np.dstack([photo, np.uint8(mask) * 255])
        for folder, picture in {"photos": photo, "masks": mask, "cutouts": cutout}.items():
            (tmp_path / folder).mkdir(exist_ok=True)
            Image.fromarray(picture).save(f"{folder}/{index}.png")

    def run(line):
        with pytest.raises(SystemExit) as stop:
            main(line.split())
        return stop.value.code, *capsys.readouterr()

    return run


def test_learn_add_and_detect(run, example, dice):
    status, text, _ = run("learn photos masks -o my.popout --descriptor compact --detail 10")
    assert status == 0
    assert float(re.search(r"Cross-validated Dice: ([\d.]+)", text)[1]) > 0.9
    assert "2.png" in text

    report = json.loads(run("learn cutouts --add my.popout -o my.popout --json")[1])
    assert (report["examples"], report["descriptor"], len(report["scores"])) == (6, "compact", 3)

    photo, mask = example(100)
    Image.fromarray(photo).save("new.png")
    assert run("detect new.png --model my.popout --mask -o found.png")[0] == 0
    assert dice(np.array(Image.open("found.png")) > 0, mask) > 0.9


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("photos -o my.popout", "0.png: has no transparency"),
        ("absent masks -o my.popout", "absent"),
        ("photos masks -o photos", "is a folder"),
        ("photos masks -o masks/0.png/my.popout", "cannot be written"),
        ("photos masks -o masks/0.png", "exists and is not a model"),
        ("photos masks -o my.popout --add masks/0.png", "not a popout model"),
        ("photos masks -o my.popout --descriptor sift", "unknown descriptor"),
    ],
)
def test_a_fault_gets_one_line_and_writes_nothing(run, tmp_path, arguments, cause):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    before = files()
    status, text, complaint = run(f"learn {arguments}")
    assert status != 0
    assert (text, complaint.count("\n")) == ("", 1)
    assert cause in complaint
    assert files() == before
