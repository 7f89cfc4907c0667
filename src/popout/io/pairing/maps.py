"""Pairing the maps to score with their masks, and with their photos if those are given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.annotations.export import Export, is_export_file
from popout.io.decode import Source, name_of
from popout.io.labels import AS_USUAL, Reading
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
from popout.io.pairing.photos import labels_of
from popout.io.pairing.sequences import Sources, as_list, by_position


@dataclass(frozen=True)
class MapPair:
    name: str
    map: Source
    mask: Labels
    photo: Source | None = None


def pair_maps(
    maps: Sources,
    masks: Sources,
    images: Sources | None = None,
    *,
    subset: bool = False,
    reading: Reading = AS_USUAL,
) -> list[MapPair]:
    """By name if any of them is a folder or holds annotations, and by position otherwise.

    Masks may lie beside their photos. With `subset`, masks in a folder may go without a map.
    """
    given = [maps, masks] if images is None else [maps, masks, images]
    paths = [Path(source) for source in given if isinstance(source, str | os.PathLike)]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    if not any(path.is_dir() or is_export_file(path) for path in paths):
        return _maps_by_position([as_list(sources) for sources in given], reading)
    if len(paths) < len(given):
        raise InputError(
            "folders and annotations are paired by name, so the others must be files or folders too"
        )
    if export := export_at(paths[1], paths[::2]):
        return _annotated_maps(export, paths, subset, reading)
    return _maps_by_name(paths, subset, reading)


def _maps_by_position(given: list[list[Source]], reading: Reading) -> list[MapPair]:
    maps, masks, *photos = given
    for kind, sources in zip(("masks", "images"), given[1:], strict=False):
        if len(sources) != len(maps):
            raise InputError(f"the number of maps is {len(maps)}, but of {kind} {len(sources)}")
    rows = zip(maps, by_position(masks, reading), *photos, strict=True)
    return [
        MapPair(name_of(one) if isinstance(one, str | os.PathLike) else str(index), one, *others)
        for index, (one, *others) in enumerate(rows)
    ]


def _annotated_maps(
    export: Export, roots: list[Path], subset: bool, reading: Reading
) -> list[MapPair]:
    maps, _, *images = roots
    map_names = pictures_in(maps, images)
    owners = pictures_in(images[0], [maps]) if images else map_names
    drawn, spare = annotations_of(
        export, owners, reading, are_maps=not images, allow_spare_files=bool(images)
    )
    map_of = {one: one for one in drawn}
    if images:
        claimed, strays = partners({photo: owners[photo] for photo in drawn}, map_names)
        if strays and not (images[0].is_file() and claimed):
            raise unpaired(strays, export.root)
        map_of = {photo: only(photo, tags) for photo, tags in claimed.items()}
        spare += [str(photo) for photo in drawn if photo not in map_of]
    if spare and not (subset or any(root.is_file() for root in (maps, *images))):
        raise _without_maps(spare, maps)
    return [
        MapPair(
            map_names[one].as_posix(),
            one,
            Labels.drawn(drawn[owner], reading),
            owner if images else None,
        )
        for owner, one in map_of.items()
    ]


def _without_maps(masks: Sequence[Path | str], maps: Path) -> InputError:
    return InputError(f"{unpaired(masks, maps)}; --subset scores only the maps that are there")


def _maps_by_name(roots: list[Path], subset: bool, reading: Reading) -> list[MapPair]:
    maps, masks, images = *roots[:2], roots[2] if len(roots) > 2 else None
    map_names = pictures_in(maps, roots)
    beside = images is not None and images.samefile(masks)
    photo_names, mask_names = _photos_and_masks(pictures_in(masks, roots), beside)
    if images and not beside:
        photo_names = pictures_in(images, roots)

    # One file stands for all masks of a photo, under the photo's name, which has no tag.
    tags_of: dict[Path, Tags[Path]] = {}
    owner_of = {}
    owners = photo_names or map_names
    for owner, tags in partners(owners, mask_names)[0].items():
        # Without photos, a_b.png beside a.png may be the mask of another one.
        if photo_names or "" not in tags.values():
            first, *others = tags
            tags_of[first], owner_of[first], mask_names[first] = tags, owner, owners[owner]
            for other in others:
                del mask_names[other]

    claimed, strays = partners(mask_names, map_names)
    map_of = {mask: only(mask, tags) for mask, tags in claimed.items()}
    if strays and not (masks.is_file() and map_of):
        raise unpaired(strays, masks)
    lonely = [mask for mask in mask_names if mask not in map_of]
    if lonely and not (subset or maps.is_file()):
        raise _without_maps(lonely, maps)
    if images and (lonely := [mask for mask in map_of if mask not in owner_of]):
        raise unpaired(lonely, images)
    groups = {owner_of.get(mask, mask): tags_of.get(mask, {mask: ""}) for mask in map_of}
    return [
        MapPair(map_names[one].as_posix(), one, labels, owner_of[mask] if images else None)
        for (mask, one), labels in zip(
            map_of.items(), labels_of(groups, reading).values(), strict=True
        )
    ]


def _photos_and_masks(
    names: dict[Path, PurePath], holds_both: bool
) -> tuple[dict[Path, PurePath], dict[Path, PurePath]]:
    """Split a folder in which each mask lies beside its photo. Any other holds only masks."""
    masks = masks_among(names)
    if not (holds_both and masks) and 2 * len(masks) != len(names):
        return dict(names) if holds_both else {}, names
    return {path: name for path, name in names.items() if path not in masks}, masks
