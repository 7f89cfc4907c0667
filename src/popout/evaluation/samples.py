"""Which map goes with which mask and photo."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

import numpy as np

from popout.errors import InputError
from popout.io.decode import name_of
from popout.io.pairing import _listed, _masks_among, _matched, _unpaired
from popout.io.photo import Source

Sources = Source | Sequence[Source]
"""A folder, one picture, a sequence of pictures or an NxHxW array."""
_Names = dict[Path, PurePath]


@dataclass(frozen=True)
class Sample:
    name: str
    map: Source
    mask: Source
    photo: Source | None = None


def find_samples(
    maps: Sources, masks: Sources, images: Sources | None = None, *, subset: bool = False
) -> list[Sample]:
    """Pair by name if any of them is a folder, and by position otherwise.

    With `subset`, masks in a folder may go without a map.
    """
    given = [maps, masks] if images is None else [maps, masks, images]
    paths = [Path(source) for source in given if isinstance(source, str | os.PathLike)]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    if not any(path.is_dir() for path in paths):
        return _by_position(*map(_as_list, given))
    if len(paths) < len(given):
        raise InputError("a folder is paired by name, so the others must be files or folders too")
    return _by_name(*paths, subset=subset)


def _as_list(sources: Sources) -> list[Source]:
    if isinstance(sources, np.ndarray):
        one_picture = sources.ndim < 3 or (sources.ndim == 3 and sources.shape[2] <= 4)
        return [sources] if one_picture else list(sources)
    if isinstance(sources, Sequence) and not isinstance(sources, str | bytes):
        return list(sources)
    return [sources]


def _by_position(maps: list[Source], *partners: list[Source]) -> list[Sample]:
    for kind, sources in zip(("masks", "images"), partners, strict=False):
        if len(sources) != len(maps):
            raise InputError(f"the number of maps is {len(maps)}, but of {kind} {len(sources)}")
    return [
        Sample(name_of(one) if isinstance(one, str | os.PathLike) else str(index), one, *others)
        for index, (one, *others) in enumerate(zip(maps, *partners, strict=True))
    ]


def _by_name(maps: Path, masks: Path, images: Path | None = None, *, subset: bool) -> list[Sample]:
    roots = [root for root in (maps, masks, images) if root]
    map_names = _pictures(maps, roots)
    photo_names, mask_names = _photos_and_masks(_pictures(masks, roots))
    if images and not (photo_names and images.samefile(masks)):
        photo_names = _pictures(images, roots)
    photo_of = {mask: photo for photo, mask in _matched(photo_names, mask_names)[0].items()}
    # A photo's name has no tag such as _mask, so it is the surest one to look for.
    mask_names |= {mask: photo_names[photo] for mask, photo in photo_of.items()}

    map_of, strays = _matched(mask_names, map_names)
    if not map_of and len(mask_names) == 1:
        # One name cannot show which part of it is a tag, so let the maps' names decide.
        map_of = {mask: one for one, mask in _matched(map_names, mask_names)[0].items()}
        strays = [one for one in strays if one not in map_of.values()]
    if strays and not (masks.is_file() and map_of):
        raise _unpaired(strays, masks)
    lonely = [mask for mask in mask_names if mask not in map_of]
    if lonely and not (subset or maps.is_file()):
        raise InputError(f"{_unpaired(lonely, maps)}; --subset scores only the maps that are there")
    if images and (lonely := [mask for mask in map_of if mask not in photo_of]):
        raise _unpaired(lonely, images)
    return [
        Sample(map_names[one].as_posix(), one, mask, photo_of[mask] if images else None)
        for mask, one in map_of.items()
    ]


def _pictures(root: Path, roots: list[Path]) -> _Names:
    """The pictures of `root`, without those of the other `roots` that lie inside it."""
    others = {other.resolve() for other in roots}
    return _listed(root, root, lambda folder: folder.resolve() in others)


def _photos_and_masks(names: _Names) -> tuple[_Names, _Names]:
    """Split a folder in which each mask lies beside its photo. Any other holds only masks."""
    masks = _masks_among(names)
    if 2 * len(masks) != len(names):
        return {}, names
    return {path: name for path, name in names.items() if path not in masks}, masks
