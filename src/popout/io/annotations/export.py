"""Finding and reading the files of an export, and choosing among its classes."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from popout.errors import InputError, errors_named
from popout.io.annotations import coco, labelme, yolo
from popout.io.annotations.annotation import (
    MOST_MEGABYTES,
    Annotation,
    Category,
    content_of,
    damage_named,
)
from popout.io.folders import scan
from popout.io.labels import Reading, listed
from popout.io.text import folded

_LABEL_SUFFIXES = (".json", ".txt")
_ADVICE = {
    ".xml": "popout reads no XML; export the labels as COCO, LabelMe, YOLO polygons or PNG masks",
    ".zip": "is an archive; unpack it, and name the folder",
}
_NO_SUBJECT = ("background", "ignore")


@dataclass
class Export:
    """What a file or folder holds. Its faults count only once it is clear that it is used."""

    root: Path
    annotations: list[Annotation] = field(default_factory=list)
    faults: dict[Path, InputError] = field(default_factory=dict)
    others: list[Path] = field(default_factory=list)
    """Files that might have been annotations, but are in no format that is read."""
    lists_every_photo: bool = True
    """In YOLO, a photo that shows nothing needs no file."""

    @property
    def has_shapes(self) -> bool:
        return any(callable(one.shape) for each in self.annotations for one in each.instances)

    @contextmanager
    def noting_faults(self, file: Path) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.faults[file] = error

    def check(self) -> None:
        for fault in self.faults.values():
            raise fault
        if not self.annotations:
            raise unreadable(self.others[0] if self.others else self.root)


def is_export_file(path: Path) -> bool:
    return path.suffix.lower() in (*_LABEL_SUFFIXES, *yolo.YAML, *_ADVICE) and path.is_file()


def unreadable(file: Path) -> InputError:
    usual = "holds no labels in the format of COCO, LabelMe or YOLO"
    return InputError(f"{file}: {_ADVICE.get(file.suffix.lower(), usual)}")


def read_export(given: Path) -> Export:
    """Of a folder, of one file, or of the folder that a YOLO data set's YAML file lies in."""
    root = given if given.is_dir() else given.parent
    if given.is_dir() or given.suffix.lower() in yolo.YAML:
        files = [*scan(root, suffixes=(*_LABEL_SUFFIXES, *_ADVICE), omitted=lambda _: None)]
    else:
        files = [given]
    export = Export(given, others=[file for file in files if file.suffix.lower() in _ADVICE])
    names = {file: PurePosixPath(*file.relative_to(root).parts) for file in files}
    # Where a folder has both, the text files were converted from the others, or are captions.
    if given.suffix.lower() not in yolo.YAML:
        _add_json(export, {f: names[f] for f in files if f.suffix.lower() == ".json"})
    if not export.annotations:
        texts = [f for f in files if f.suffix.lower() == ".txt" and f.name not in yolo.NAMES_FILES]
        _add_yolo(export, {file: names[file] for file in texts})
    return export


def _add_json(export: Export, names: dict[Path, PurePosixPath]) -> None:
    for file, name in names.items():
        with export.noting_faults(file), damage_named(file):
            content = json.loads(content_of(file, MOST_MEGABYTES))
            if coco.is_coco(content):
                export.annotations += coco.read(file, name, content)
            elif labelme.is_labelme(content):
                export.annotations.append(labelme.read(file, name, content))
            else:
                export.others.append(file)


def _add_yolo(export: Export, names: dict[Path, PurePosixPath]) -> None:
    texts = {}
    for file in names:
        with export.noting_faults(file), errors_named(file), suppress(OSError, UnicodeError):
            if yolo.is_yolo(text := yolo.text_of(file, MOST_MEGABYTES)):
                texts[file] = text
    export.others += [file for file in names if file not in texts]
    if texts:
        export.lists_every_photo = False
        with export.noting_faults(export.root):
            classes = yolo.class_names(export.root)
            for file, text in texts.items():
                with export.noting_faults(file), damage_named(file):
                    export.annotations.append(yolo.read(file, names[file], text, classes))


def with_chosen_classes(export: Export, reading: Reading) -> list[Annotation]:
    """Its annotations, with only the instances that make up the subject."""
    instances = [one for each in export.annotations for one in each.instances]
    categories = [*dict.fromkeys(one.category for one in instances)]
    with_area = {one.category for one in instances if callable(one.shape)}
    asked = [*map(str, reading.numbers), *reading.names]
    asked += [",".join(map(str, colour)) for colour in reading.colours]
    groups = [_called(word, categories, export.root) for word in asked]
    groups = groups or [{c for c in categories if _plain(str(c)).strip("_") not in _NO_SUBJECT}]
    chosen = set[Category]().union(*groups)

    _refuse_boxes(export, chosen, with_area)
    for group in groups:
        if group and not group & with_area:
            raise InputError(
                f"{export.root}: marks {_in_words(group)} only with lines or points, which have "
                "no area; draw polygons or masks"
            )
    return [
        replace(
            each,
            instances=tuple(
                replace(one, erases=False) if one.category in chosen else one
                for one in each.instances
                if callable(one.shape) and (one.category in chosen or one.erases)
            ),
        )
        for each in export.annotations
    ]


def _plain(name: str) -> str:
    return folded(name).strip()


def _called(word: str, categories: Collection[Category], root: Path) -> set[Category]:
    """By name, where cat-1 is an instance of cat, or else by number."""
    pattern = re.escape(_plain(word)) + r"([-_ ]\d+)?"
    named = {each for each in categories if each.name and re.fullmatch(pattern, _plain(each.name))}
    exact = {each for each in named if _plain(str(each)) == _plain(word) or each.number is None}
    if found := exact or {each for each in categories if str(each.number) == word}:
        return found
    unnamed = categories and not any(each.name for each in categories)
    hint = "; a data.yaml or classes.txt beside the labels would name them" * bool(unnamed)
    raise InputError(
        f"{root}: marks nothing as {word!r}; it has {_in_words(categories) or 'no shapes'}{hint}"
    )


def _in_words(categories: Iterable[Category]) -> str:
    ordered = sorted(categories, key=lambda each: (each.number or 0, str(each)))
    return listed(
        f"{each} ({each.number})" if each.name and each.number is not None else str(each)
        for each in ordered
    )


def _refuse_boxes(export: Export, chosen: set[Category], with_area: set[Category]) -> None:
    """Leaving a box out would teach the subject as background, and filling it the reverse."""
    for annotation in export.annotations:
        for instance in annotation.instances:
            if instance.shape != "box" or instance.category not in chosen:
                continue
            if not with_area:
                raise InputError(
                    f"{export.root}: holds only boxes, which do not tell the subject's pixels; "
                    "export polygons or masks (a segmentation format)"
                )
            others = with_area - {instance.category}
            raise InputError(
                f"{annotation.name}: marks {instance.category} with only a box; outline it"
                + f", or choose among {_in_words(others)} with --class" * bool(others)
            )
