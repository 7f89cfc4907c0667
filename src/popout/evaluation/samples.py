"""Which map goes with which mask and photo."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.errors import InputError
from popout.io.decode import name_of
from popout.io.pairing import pair_maps
from popout.io.photo import Source

Sources = Source | Sequence[Source]
"""A folder, one picture, a sequence of pictures or an NxHxW array."""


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
    return [Sample(*each) for each in pair_maps(*paths, subset=subset)]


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
