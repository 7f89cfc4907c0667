import io
import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest
from PIL import Image

from popout.cli import main


@dataclass
class Outcome:
    status: int
    output: bytes
    errors: str

    @property
    def records(self):
        return json.loads(self.output)

    @property
    def statuses(self):
        return [record["status"] for record in self.records]


@pytest.fixture
def popout(tmp_path, monkeypatch, capsysbinary):
    """Runs a command line in an empty folder, with `ft` as the default method."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("popout.pipeline.DEFAULT_METHOD", "ft")
    monkeypatch.setattr("popout.batch.analysis._pipeline", uncached_pipeline())
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    threads = cv2.getNumThreads()

    def run(line, piped=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        output, errors = capsysbinary.readouterr()
        return Outcome(stop.value.code, output, errors.decode())

    yield run
    cv2.setNumThreads(threads)


def uncached_pipeline():
    """So that no other test is handed `ft` for the default."""
    from popout.batch.analysis import _pipeline

    return _pipeline.__wrapped__


@pytest.fixture
def photos(popout, disc):
    """Saves the disc under each name."""

    def save(*names):
        for name in names:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(disc[0]).save(name)

    return save


@pytest.fixture
def listing():
    """The visible files below a folder."""
    return lambda folder: sorted(
        path.relative_to(folder).as_posix()
        for path in Path(folder).rglob("[!.]*")
        if path.is_file()
    )
