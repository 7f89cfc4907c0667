"""Pairing photos with their masks, or with maps to refine."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from popout.errors import AmbiguousError, InputError
from popout.io.labels import Classes, MaskOrientation, Reading, listed
from popout.io.masks import Labels
from popout.io.pairing.annotated import annotations_of, export_at
from popout.io.pairing.names import (
    Tags,
    masks_among,
    only,
    partners,
    pictures_in,
    unpaired,
)
from popout.storage.location import AnyPath, identity


@dataclass(frozen=True)
class Pair:
    """A photo and its mask, as `pair` finds them."""

    name: str
    """The path of `first` within its folder, with forward slashes."""
    first: Path
    second: Path
    """The mask, the first of them if each instance has a file, or the file of annotations."""
    labels: Labels = field(compare=False, repr=False)
    """All of the photo's masks, and how to read them."""


def pair(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    *,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    allow_spare_first: bool = False,
) -> list[Pair]:
    """Match photos with their masks by name.

    `a.JPG` goes with `a.png`, with `a_mask.png`, or with numbered instances such as `a_cat_1.png`,
    in the same subfolder, or with its shapes in a COCO, LabelMe or YOLO export.

    Parameters
    ----------
    first, second : path
        The photos, and the masks or annotations. Each is a file or a folder, and one folder may
        hold both kinds.
    classes : int, str or several of them
        The labels that are the subject: numbers, colours as `"128,0,0"`, or names, from annotations
        or from the names of the masks' files. By default everything but the background.
    mask_orientation : {"upright", "stored"}, optional
        Whether masks were drawn after or before EXIF turned their photos. Needed only where the
        sizes do not show it.
    allow_spare_first : bool
        Whether photos may go without a mask.

    Returns
    -------
    list of Pair
        In name order.

    Raises
    ------
    InputError
        If a file has no partner or two, a class does not occur, or annotations cannot be used.
    SettingError
        If a class or the orientation cannot be understood.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("a.jpg", "a_mask.png"):
    ...         Path(folder, name).touch()
    ...     [(each.name, each.second.name) for each in pair(folder, folder)]
    [('a.jpg', 'a_mask.png')]
    """
    reading = Reading.of(classes, mask_orientation)
    return pair_labels(Path(first), Path(second), reading, allow_spare_first=allow_spare_first)


def pair_labels(
    photos: Path, masks: Path, reading: Reading, *, allow_spare_first: bool = False
) -> list[Pair]:
    """`pair`, for a reading that has been checked."""
    if export := export_at(masks, [photos]):
        names = pictures_in(photos, [])
        drawn, spare = annotations_of(export, names, reading, allow_spare_files=allow_spare_first)
        if spare and not photos.is_file():
            raise unpaired(spare, photos)
        return [
            Pair(names[photo].as_posix(), photo, one.file, Labels.drawn(one, reading))
            for photo, one in drawn.items()
        ]
    found = _paired(photos, masks, allow_spare_first, lambda _: False)
    labels = labels_of({photo: tags for _, photo, tags in found}, reading)
    return [Pair(name, photo, next(iter(tags)), labels[photo]) for name, photo, tags in found]


def pair_places(
    first: AnyPath, second: AnyPath, *, skip: Callable[[AnyPath], bool] = lambda _: False
) -> list[tuple[str, AnyPath, AnyPath]]:
    """Each photo's name, the photo and its one map, at URLs too. `skip` leaves some out."""
    found = _paired(first, second, False, skip)
    return [(name, photo, only(photo, tags)) for name, photo, tags in found]


def _paired(
    first: AnyPath, second: AnyPath, allow_spare_first: bool, skip: Callable[[AnyPath], bool]
) -> list[tuple[str, AnyPath, Tags[AnyPath]]]:
    if first.is_file() and second.is_file():
        return [(first.name, first, {second: second.stem})]
    firsts, seconds = pictures_in(first, [second], skip), pictures_in(second, [first], skip)
    if identity(first) == identity(second):
        seconds = masks_among(firsts)
        firsts = {path: name for path, name in firsts.items() if path not in seconds}
    elif first.is_file():
        seconds = {path: seconds[path] for path in seconds if identity(path) != identity(first)}
    elif second.is_file():
        firsts = {path: firsts[path] for path in firsts if identity(path) != identity(second)}
    claimed, strays = partners(firsts, seconds)
    if strays and not first.is_file():
        raise unpaired(strays, first)
    lonely = [path for path in firsts if path not in claimed]
    if lonely and not ((allow_spare_first or second.is_file()) and claimed):
        raise unpaired(lonely, second)
    return [
        (name.as_posix(), path, claimed[path]) for path, name in firsts.items() if path in claimed
    ]


def labels_of(groups: dict[Path, Tags[Path]], reading: Reading) -> dict[Path, Labels]:
    """The masks of each owner: its only one, its numbered instances, or those that are named."""
    every_tag = {tag for tags in groups.values() for tag in tags.values()}
    for name in reading.names:
        if not any(_has_word(tag, name) for tag in every_tag):
            endings = listed(sorted(filter(None, every_tag))) or "nothing"
            raise InputError(f"no mask is named for the class {name!r}; their names add {endings}")
    labels = {}
    for owner, tags in groups.items():
        files = [*tags]
        if reading.names:
            files = [one for one in tags if any(_has_word(tags[one], n) for n in reading.names)]
        elif len(files) > 1:
            _check_instances(owner, tags)
        labels[owner] = Labels(tuple(files or [*tags][:1]), reading, blank=not files)
    return labels


def _has_word(tag: str, word: str) -> bool:
    pattern = rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])"
    return re.search(pattern, tag, re.IGNORECASE) is not None


def _check_instances(owner: Path, tags: Tags[Path]) -> None:
    """Instances have numbers, though the first may go without: a_mask and a_mask_1."""
    words = [re.sub(r"[\W\d_]+$", "", tag) for tag in tags.values()]
    bare = [word for word, tag in zip(words, tags.values(), strict=True) if word == tag]
    if len({*tags.values()}) < len(tags) or "" in bare:
        only(owner, tags)
    if bare and len({*words}) > 1:
        first, second, *_ = tags
        raise AmbiguousError(
            f"{owner}: has two partners, {first} and {second}; choose among "
            f"{listed(sorted({*words}))} with --class"
        )
