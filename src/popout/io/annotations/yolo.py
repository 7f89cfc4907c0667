"""YOLO's polygons: a text file for each photo, and the names of the classes in another."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from popout.errors import InputError
from popout.io.annotations.annotation import (
    Annotation,
    Category,
    Instance,
    Patch,
    Points,
    Surface,
    content_of,
    damage_named,
    outlined,
)

NAMES_FILES = ("data.yaml", "dataset.yaml", "classes.txt", "obj.names")
YAML = (".yaml", ".yml")
_ROWS = re.compile(r"\s*(\Z|\d+(\.0*)?[ \t]+-?[\d.])")
_MOST_MEGABYTES_OF_NAMES = 1  # YAML is slow to parse.
_BOX_NUMBERS = 4
# CVAT lets a shape reach over the frame.
_LEAST, _MOST = -0.9, 1.9
# Six decimals can bring a pixel's own coordinate back a little short of it.
_ROUNDING = 0.01


def text_of(file: Path, most_megabytes: float) -> str:
    return content_of(file, most_megabytes).decode("utf-8-sig")


def is_yolo(text: str) -> bool:
    """Unlike the lists of photos and the notes that lie beside such files."""
    return _ROWS.match(text) is not None


def read(file: Path, name: PurePosixPath, text: str, names: Mapping[int, str]) -> Annotation:
    """`name` is the file's path within the folder that the user named."""
    instances = []
    for line, row in enumerate(text.splitlines(), 1):
        if row.strip():
            with damage_named(f"line {line}"):
                instances.append(_instance(np.array(row.split(), np.float64), names))
    return Annotation(file, (name,), tuple(instances), orientation="upright")


def _instance(row: Points, names: Mapping[int, str]) -> Instance:
    # A number that is left over after the pairs is a confidence, or the id of a track.
    number, points = row[0], row[1 : 1 + (len(row) - 1) // 2 * 2].reshape(-1, 2)
    if not (number >= 0 and number.is_integer()) or points.size < _BOX_NUMBERS:
        raise ValueError("a row is the number of a class, and then pairs of coordinates")
    if not ((points >= _LEAST) & (points <= _MOST)).all():
        raise InputError("is no polygon with coordinates from 0 to 1")
    category = Category(int(number), names.get(int(number)))
    return Instance(category, "box" if points.size == _BOX_NUMBERS else partial(_polygon, points))


def _polygon(points: Points, surface: Surface) -> Patch:
    return outlined("polygon", points * surface.size + _ROUNDING, surface)


def class_names(given: Path) -> dict[int, str]:
    """From the YAML file that is given, or else from the nearest of `NAMES_FILES`."""
    nearby = (folder / name for folder in _folders_around(given) for name in NAMES_FILES)
    file = given if given.suffix.lower() in YAML else next(filter(Path.is_file, nearby), None)
    if file is None:
        return {}
    with damage_named(file):
        text = text_of(file, _MOST_MEGABYTES_OF_NAMES)
        names = _names_in_yaml(text) if file.suffix.lower() in YAML else text.splitlines()
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): name.strip() for number, name in numbered}


def _folders_around(given: Path) -> Iterator[Path]:
    """Up to the top of a data set, whether it has labels/train or train/labels."""
    folder = given.resolve() if given.is_dir() else given.resolve().parent
    lineage = [folder, *folder.parents]
    if "labels" in (folder.name, folder.parent.name):
        yield from lineage[:3]
    else:
        yield from lineage[: 1 + (folder / "labels").is_dir()]


def _names_in_yaml(text: str) -> list[str] | dict[str, str]:
    import yaml  # Here, since every command would wait for it.

    try:
        # This loader makes nothing but text, so that a class called "no" keeps its name.
        settings = yaml.load(text, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    if "kpt_shape" in settings:
        raise InputError("describes poses, which give no area; export a segmentation instead")
    names = settings.get("names", [])
    return [] if isinstance(names, str) else names
