import os
import runpy
import sys
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from PIL import Image

from training import validate


@pytest.fixture(scope="session")
def tiny_duts(tmp_path_factory):
    """A folder laid out like DUTS-TR: eleven grainy discs to train on, and one held out."""
    folder, random = tmp_path_factory.mktemp("DUTS-TR"), np.random.default_rng(0)
    (folder / "DUTS-TR-Image").mkdir()
    (folder / "DUTS-TR-Mask").mkdir()
    for index in range(12):
        centre, radius = random.integers(45, 75, 2).tolist(), int(random.integers(20, 40))
        mask = cv2.circle(np.zeros((120, 160), np.uint8), centre, radius, 255, cv2.FILLED)
        colours = random.uniform((150, 0, 0), 255), random.uniform(0, (80, 160, 160))
        photo = np.where(mask[..., None], *colours) + random.normal(0, 6, (120, 160, 3))
        Image.fromarray(np.uint8(photo.clip(0, 255))).save(folder / f"DUTS-TR-Image/{index}.jpg")
        Image.fromarray(mask).save(folder / f"DUTS-TR-Mask/{index}.png")
    return folder


@pytest.fixture
def train(monkeypatch, capsys):
    """Runs `python -m training.NAME`, and gives what it prints. No shipped file may be written."""
    for module in ("sklearn", "torch"):
        if find_spec(module) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs the extra `training`")

    def stamps():
        return [(validate.PACKAGE / name).stat().st_mtime_ns for name in validate.manifest()]

    def run(name, *arguments):
        before = stamps()
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        for module in (f"training.{name}", f"training.{name}.__main__"):
            monkeypatch.delitem(sys.modules, module, raising=False)
        runpy.run_module(f"training.{name}", run_name="__main__")
        assert stamps() == before
        return capsys.readouterr().out

    return run


@pytest.fixture(autouse=True)
def restored_denormals():
    """Training flushes them to zero for the whole thread, which later tests must not inherit."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)
