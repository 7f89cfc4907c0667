"""Labelled examples, from folders or from lists of pictures, read only when they are needed."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from popout.arrays import Bools
from popout.errors import InputError
from popout.io.folders import scan
from popout.io.masks import read_mask
from popout.io.pairing import pair
from popout.io.photo import Photo, Source
from popout.learning.cutouts import labelled_photo

Sources = Source | Iterable[Source]
_PATH = (str, os.PathLike)


@dataclass(frozen=True, eq=False)
class Example:
    """A photo and its mask. Without `mask`, the image is a cut-out whose alpha is the mask."""

    name: str
    image: Source
    mask: Source | None

    def read(self) -> tuple[Photo, Bools]:
        try:
            if self.mask is None:
                return labelled_photo(self.image)
            photo = Photo(self.image)
            return photo, read_mask(self.mask, photo.size)
        except InputError as error:
            if isinstance(self.image, _PATH) and (
                self.mask is None or isinstance(self.mask, _PATH)
            ):
                raise
            raise InputError(f"{self.name}: {error}") from error


def listed_examples(images: Sources, masks: Sources | None) -> list[Example]:
    """Folders are paired by name, and lists by position."""
    if isinstance(images, _PATH) and isinstance(masks, _PATH):
        return [Example(each.name, each.first, each.second) for each in pair(images, masks)]
    photos = _listed(images, stacked_axes=4)
    if not photos:
        raise InputError(
            f"{images}: holds no pictures" if isinstance(images, _PATH) else "no images"
        )
    names = [_name(photo, images, index) for index, photo in enumerate(photos)]
    if masks is None:
        return [Example(name, photo, None) for name, photo in zip(names, photos, strict=True)]
    if _is_folder(images) or _is_folder(masks):
        raise InputError("give images and masks both as folders or both as lists")
    stacked = len(photos) > 1 or (isinstance(images, np.ndarray) and images.ndim == 4)
    labels = _listed(masks, stacked_axes=3 if stacked else 4)
    if len(labels) != len(photos):
        raise InputError(f"there are {len(photos)} images but {len(labels)} masks")
    return list(map(Example, names, photos, labels))


def _is_folder(sources: Sources) -> bool:
    return isinstance(sources, _PATH) and Path(sources).is_dir()


def _listed(sources: Sources, stacked_axes: int) -> list[Source]:
    if isinstance(sources, _PATH):
        return [*scan(Path(sources))] if _is_folder(sources) else [sources]
    if isinstance(sources, np.ndarray):
        return [*sources] if sources.ndim >= stacked_axes else [sources]
    return [sources] if isinstance(sources, bytes | Image.Image) else [*sources]


def _name(photo: Source, given: Sources, index: int) -> str:
    if not isinstance(photo, _PATH):
        return f"images[{index}]"
    if isinstance(given, _PATH) and _is_folder(given):
        return Path(photo).relative_to(given).as_posix()
    return os.fspath(photo)
