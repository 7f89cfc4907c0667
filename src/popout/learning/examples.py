"""Labelled examples, from folders or lists, and a first pass over what their masks mark."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from popout.arrays import FloatArray
from popout.errors import InputError, SettingError
from popout.io.annotations.export import is_export_file, read_export
from popout.io.folders import scan
from popout.io.labels import AS_USUAL, Reading
from popout.io.masks import Labels, Mask, fitted_mask, mask_of
from popout.io.pairing import Sources, as_list, by_position, pair_labels
from popout.io.photo import Photo, Source
from popout.learning.cutouts import labelled_photo
from popout.learning.layout import thickness

_PATH = (str, os.PathLike)


@dataclass(frozen=True, eq=False)
class Example:
    """A photo and its mask. Without `mask`, the image is a cut-out whose alpha is the mask."""

    name: str
    image: Source
    mask: Labels | None

    def read(self) -> tuple[Photo, Mask]:
        """The mask has the photo's size."""
        try:
            if self.mask is None:
                photo, pixels = labelled_photo(self.image)
                return photo, Mask(pixels, frozenset(["what is opaque"]))
            photo = Photo(self.image)
            mask = mask_of(photo, self.mask)
            return photo, Mask(fitted_mask(mask.pixels, photo.size), mask.taken)
        except InputError as error:
            sources = (self.image, *(self.mask.sources if self.mask else ()))
            if all(isinstance(source, _PATH) for source in sources):
                raise
            raise type(error)(f"{self.name}: {error}") from error


def listed_examples(
    images: Sources, masks: Sources | None, reading: Reading = AS_USUAL
) -> list[Example]:
    """Folders are paired by name, and lists by position."""
    if isinstance(images, _PATH) and is_export_file(Path(images)):
        raise InputError(f"{images}: is no photo; name the photos first, and then their labels")
    if masks is None and isinstance(images, _PATH) and _holds_annotations(Path(images)):
        masks = images
    if isinstance(images, _PATH) and isinstance(masks, _PATH):
        pairs = pair_labels(Path(images), Path(masks), reading)
        return [Example(each.name, each.first, each.labels) for each in pairs]
    if masks is None and (reading.labels or reading.names):
        raise SettingError("--class chooses among the labels of masks, and cut-outs have none")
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
    if isinstance(masks, _PATH) and is_export_file(Path(masks)):
        raise InputError(f"{masks}: is paired by name, so give the images as a folder or a file")
    stacked = len(photos) > 1 or (isinstance(images, np.ndarray) and images.ndim == 4)
    labels = _listed(masks, stacked_axes=3 if stacked else 4)
    if len(labels) != len(photos):
        raise InputError(f"there are {len(photos)} images but {len(labels)} masks")
    return list(map(Example, names, photos, by_position(labels, reading)))


def _holds_annotations(folder: Path) -> bool:
    return folder.is_dir() and read_export(folder).has_shapes


def _is_folder(sources: Sources) -> bool:
    return isinstance(sources, _PATH) and Path(sources).is_dir()


def _listed(sources: Sources, stacked_axes: int) -> list[Source]:
    if isinstance(sources, _PATH) and _is_folder(sources):
        return [*scan(Path(sources))]
    return as_list(sources, stacked_axes)


def _name(photo: Source, given: Sources, index: int) -> str:
    if not isinstance(photo, _PATH):
        return f"images[{index}]"
    if isinstance(given, _PATH) and _is_folder(given):
        return Path(photo).relative_to(given).as_posix()
    return os.fspath(photo)


@dataclass(frozen=True)
class LabelSummary:
    """What `learn` took as the subject, to check that the masks were read as they were meant.

    Attributes
    ----------
    taken : tuple of str
        In words, such as "white" or "label 2".
    share : float
        Of the frame, as a mean over the examples.
    border_share : float
        Of the frame's outermost pixels. Near 1, the masks are probably inverted.
    files : int
        The number of masks, which is larger than that of photos if each instance has one.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> photo = np.where(mask[..., None], (220, 40, 30), (60, 120, 70)).astype(np.uint8)
    >>> popout.learn([photo], [mask * 8], descriptor="compact", detail=6).labels
    LabelSummary(taken=('label 8',), share=0.1875, border_share=0.0, files=1)
    """

    taken: tuple[str, ...]
    share: float
    border_share: float
    files: int


@dataclass(frozen=True)
class Survey:
    thicknesses: FloatArray
    """Of each example's subject, and 0 without one."""
    sides: FloatArray
    """Of a square with each photo's area."""
    labels: LabelSummary


def survey(examples: Iterable[Example]) -> Survey:
    """Reads everything, which finds a bad file in seconds and not after an hour of learning."""
    rows, taken, files = [], set[str](), 0
    for example in examples:
        photo, mask = example.read()
        photo.reduced(1)  # A JPEG is decoded only on demand.
        pixels = mask.pixels
        border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
        share = np.count_nonzero(pixels) / pixels.size
        rows.append((thickness(pixels), pixels.size**0.5, share, border.mean()))
        taken |= mask.taken
        files += len(example.mask.sources) if example.mask else 1
    thicknesses, sides, shares, borders = np.transpose(rows)
    # By length first, so that label 2 comes before label 10.
    words = tuple(sorted(taken, key=lambda word: (len(word), word)))
    summary = LabelSummary(words, float(shares.mean()), float(borders.mean()), files)
    return Survey(thicknesses, sides, summary)
