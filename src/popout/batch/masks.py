"""Giving each photo of a batch its mask, for `--masks`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from popout.batch.names import distinct_names
from popout.batch.plan import Input, Item
from popout.errors import InputError, SettingError
from popout.io.labels import Reading
from popout.io.masks import Labels
from popout.io.pairing import by_position
from popout.io.pairing.annotated import annotations_of, export_at
from popout.io.pairing.names import masks_among, partners, pictures_in, unpaired
from popout.io.pairing.photos import labels_of
from popout.storage.location import Location, identity


def with_masks(
    items: Sequence[Item],
    inputs: Sequence[Input],
    masks: Location,
    reading: Reading,
    output: Location | None,
) -> list[Item]:
    """The photos among `items`, each with its masks. One picture is the mask of them all.

    Masks may go without a photo, so that a part of a set can be run.
    """
    if masks.identity() is None:
        raise InputError(f"{masks}: No such file or directory")
    if output and output.identity() == masks.identity():
        raise SettingError(f"{output}: holds the masks; write to another folder")
    named = [each for each in inputs if not isinstance(each, bytes)]
    paths = [each for each in named if isinstance(each, Path)]
    export = export_at(masks, paths) if isinstance(masks, Path) else None
    if not (export or masks.is_folder()):
        (labels,) = by_position([masks], reading)  # type: ignore[list-item]
        photos = [item for item in items if masks.identity() not in map(identity, item.files)]
        return [_labelled(item, labels) for item in photos or items]
    if len(named) < len(inputs):
        raise SettingError(f"{masks}: is paired by name, and standard input has none")
    # Pairing takes paths or URLs, and annotations are read only from a disk.
    found: dict[Any, Labels]
    if export:
        drawn, _ = annotations_of(export, _names(items), reading)
        found = {photo: Labels.drawn(annotation, reading) for photo, annotation in drawn.items()}
    else:
        found = _pictures_of(items, masks, named, reading, output)
    return [_labelled(item, found[item.files[0]]) for item in items if item.files[0] in found]


def _names(items: Sequence[Item]) -> dict[Any, PurePath]:
    names = map(PurePath, distinct_names(items))
    return dict(zip((item.files[0] for item in items), names, strict=True))


def _pictures_of(
    items: Sequence[Item],
    masks: Location,
    inputs: list[Location],
    reading: Reading,
    output: Location | None,
) -> dict[Any, Labels]:
    """The folder of masks may be that of the photos, or lie in it."""
    pictures: dict[Any, PurePath] = pictures_in(masks, [*inputs, *filter(None, [output])])
    homes = {(each if each.is_folder() else each.parent).identity() for each in inputs}
    if masks.identity() in homes:
        pictures = masks_among(pictures)
    are_masks = {each.identity() for each in pictures}
    photos = _names([item for item in items if item.files[0].identity() not in are_masks])
    if not photos:
        raise InputError(f"{inputs[0]}: holds only masks")
    claimed, _ = partners(photos, pictures)
    if lonely := [photo for photo in photos if photo not in claimed]:
        raise unpaired(lonely, masks)
    return labels_of(claimed, reading)


def _labelled(item: Item, labels: Labels) -> Item:
    """The masks become sources, so that they are watched, protected and shared like the photo."""
    files: Any = labels.sources
    labelled = Item.of(item.name, item.sources[0], *files, scanned=item.scanned)
    return labelled._replace(labels=replace(labels, sources=()))
