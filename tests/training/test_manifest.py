"""training/manifest.toml accounts for every fitted file in the package."""

import re
import tomllib
from importlib.util import find_spec

import pytest

from training.validate import PACKAGE, checksum, manifest

SOURCE = {".py", ".typed", ".html", ".css", ".js", ".svg"}


def test_no_shipped_file_is_missing_from_the_manifest():
    fitted = {
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("[!.]*.*")
        if path.suffix not in SOURCE and "__pycache__" not in path.parts
    }
    assert fitted == manifest().keys()


@pytest.mark.parametrize("name", manifest())
def test_an_entry_is_whole_and_about_the_file_as_it_is_now(name):
    entry = manifest()[name]
    assert entry["data"]
    assert entry["validation"]
    scripts = re.findall(r"python -m (training\.[\w.]+)", entry["recipe"])
    assert scripts
    assert all(map(find_spec, scripts))
    assert entry["sha256"] == checksum(name), "validate it again: python -m training.validate"


def test_validation_gives_the_checksum_of_a_file_that_it_cannot_score(train, tiny_duts):
    name = "networks/weights/faces.onnx"
    printed = tomllib.loads(train("validate", tiny_duts, "--files", name))
    assert printed == {name: {"sha256": manifest()[name]["sha256"]}}
