"""Masks and saliency maps from files or arrays, and fitting them to their partners."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from popout.arrays import BoolArray, FloatArray
from popout.errors import AmbiguousError, InputError, errors_named
from popout.io.annotations.annotation import Annotation
from popout.io.decode import Jpeg, Source, decode, decode_or_defer, name_of
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.labels import (
    AS_USUAL,
    MaskOrientation,
    Reading,
    channels,
    listed,
    strength,
    subject_in,
)
from popout.io.limits import Size
from popout.io.metadata import SIDEWAYS, TURNS
from popout.io.photo import Photo

_ASPECT_TOLERANCE = 0.02


@dataclass(frozen=True, eq=False)
class Labels:
    """The files or pictures that label one photo, and how to read them. The mask is their union."""

    sources: tuple[Source, ...]
    reading: Reading = AS_USUAL
    blank: bool = False
    """Whether they are all of other classes than those chosen, and so give only the size."""
    annotation: Annotation | None = None
    """The shapes of the chosen classes, if the one source is a file of annotations."""

    @classmethod
    def of(cls, source: "MaskSource") -> "Labels":
        return source if isinstance(source, Labels) else cls((source,))

    @classmethod
    def drawn(cls, annotation: Annotation, reading: Reading) -> "Labels":
        return cls((annotation.file,), reading, annotation=annotation)

    @property
    def name(self) -> str:
        return self.annotation.name if self.annotation else name_of(self.sources[0])


MaskSource = Source | Labels


@dataclass(frozen=True, eq=False)
class Mask:
    pixels: BoolArray
    taken: frozenset[str]
    """What was taken as the subject, in words such as `white` or `label 2`."""

    @property
    def size(self) -> Size:
        return self.pixels.shape[1], self.pixels.shape[0]


def read_map(
    source: Source, size: Size | None = None, max_megapixels: float = MAX_MEGAPIXELS
) -> FloatArray:
    """A map in 0..1, not stretched. With `size` (width, height), resized to it."""
    raster = decode(source, max_megapixels)
    with errors_named(name_of(source)):
        values = strength(channels(raster))
        return values if size is None else _fitted(values, size)


def map_of(photo: Photo, source: Source, max_megapixels: float) -> FloatArray:
    """A photo's map at its own size."""
    values = read_map(source, None, max_megapixels)
    if fault := other_aspect(values.shape[::-1], photo.size):
        raise InputError(f"{name_of(source)}: {fault}")
    return values


def read_mask(source: MaskSource, size: Size | None = None) -> BoolArray:
    """A mask whose photo is upright. With `size` (width, height), resized to it."""
    labels = Labels.of(source)
    if not (annotation := labels.annotation):
        mask = _union(labels, None).pixels
    elif drawn_at := annotation.size or size:
        mask = annotation.drawn(drawn_at)
    else:
        raise InputError(f"{labels.name}: records no size, so it needs its photo")
    with errors_named(labels.name):
        return mask if size is None else fitted_mask(mask, size)


def mask_for_map(labels: Labels, saliency: FloatArray) -> BoolArray:
    """A mask at its own size, without its photo. YOLO records none, so the map's stands in."""
    sizeless = labels.annotation and not labels.annotation.size
    return read_mask(labels, (saliency.shape[1], saliency.shape[0]) if sizeless else None)


def mask_of(photo: Photo, source: MaskSource) -> Mask:
    """A photo's mask at its own size, turned with the photo if it was drawn before that."""
    labels = Labels.of(source)
    annotation = labels.annotation
    mask = _drawn(annotation, photo, labels.reading) if annotation else _union(labels, photo)
    if fault := other_aspect(mask.size, photo.size):
        raise InputError(f"{labels.name}: {fault}")
    return mask


def _drawn(annotation: Annotation, photo: Photo, reading: Reading) -> Mask:
    orientation = reading.orientation or annotation.orientation
    sideways = orientation == "stored" and photo.orientation in SIDEWAYS
    size = annotation.size or (photo.size[::-1] if sideways else photo.size)
    # Before drawing, since a few bytes can record any size.
    if (fault := other_aspect(size, photo.size)) and other_aspect(size[::-1], photo.size):
        raise InputError(f"{annotation.name}: {fault}")
    pixels = annotation.drawn(size, photo.max_megapixels)
    if photo.orientation != 1:
        with errors_named(annotation.name):
            pixels = _upright(pixels, photo, orientation)
    taken = (str(one.category) for one in annotation.instances if not one.erases)
    return Mask(pixels, frozenset(taken))


def _union(labels: Labels, photo: Photo | None) -> Mask:
    masks = (_read(source, labels, photo) for source in labels.sources)
    union = next(masks)
    for source, mask in zip(labels.sources[1:], masks, strict=True):
        with errors_named(name_of(source)):
            pixels = union.pixels | fitted_mask(mask.pixels, union.size)
        union = Mask(pixels, union.taken | mask.taken)
    return union


def _read(source: Source, labels: Labels, photo: Photo | None) -> Mask:
    decoded = decode_or_defer(source, photo.max_megapixels if photo else MAX_MEGAPIXELS)
    raster = decoded.decode() if isinstance(decoded, Jpeg) else decoded
    with errors_named(name_of(source)):
        if labels.blank:
            pixels, taken = np.zeros(raster.values.shape[:2], bool), list[str]()
        else:
            pixels, taken = subject_in(raster, labels.reading, lossy=isinstance(decoded, Jpeg))
        # A mask with an orientation of its own has been turned already.
        if photo is not None and photo.orientation != 1 == raster.orientation:
            pixels = _upright(pixels, photo, labels.reading.orientation)
    return Mask(pixels, frozenset(taken if pixels.any() else ()))


def _upright(mask: BoolArray, photo: Photo, orientation: MaskOrientation | None) -> BoolArray:
    """Some tools draw on a photo as it is shown, and others on its pixels as they are stored."""
    turned = np.asarray(Image.fromarray(mask).transpose(TURNS[photo.orientation]).convert("L")) > 0
    fits, fits_turned = (not other_aspect(one.shape[::-1], photo.size) for one in (mask, turned))
    if not (fits and fits_turned) or np.array_equal(mask, turned):
        return turned if fits_turned else mask
    if orientation is None:
        raise AmbiguousError(
            f"EXIF turns its photo, {photo.name}, and the sizes do not show which way the mask "
            "was drawn; give --mask-orientation upright if it looks like the photo in a viewer, "
            "or else --mask-orientation stored"
        )
    return turned if orientation == "stored" else mask


def check_classes_occur(sources: Iterable[Labels]) -> None:
    """For a set in which every mask is empty: a class that none holds is a slip."""
    for labels in sources:
        if not labels.annotation and (chosen := labels.reading.labels):
            raise InputError(f"no mask holds {listed(chosen)}; check --class")


def other_aspect(size: tuple[int, ...], partner: Size) -> str | None:
    """How two sizes differ in shape, in words. None if they do not."""
    width, height = size
    # Each side of either size may have been rounded to whole pixels.
    slack = max(size) + max(partner) + _ASPECT_TOLERANCE * width * partner[1]
    if abs(width * partner[1] - height * partner[0]) <= slack:
        return None
    return (
        f"{width}x{height} has the aspect ratio {width / height:.2f}, "
        f"but its partner has {partner[0] / partner[1]:.2f}"
    )


def fitted_mask(mask: BoolArray, size: Size) -> BoolArray:
    return mask if mask.shape[::-1] == size else _fitted(mask.astype(np.float32), size) > 0.5


def _fitted(values: FloatArray, size: Size) -> FloatArray:
    if fault := other_aspect(values.shape[::-1], size):
        raise InputError(fault)
    return resized_map(values, size)


def resized_map(values: FloatArray, size: Size) -> FloatArray:
    """At (width, height), whatever its own shape."""
    if values.shape[::-1] == size:
        return values
    interpolation = cv2.INTER_AREA if values.shape[1] > size[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(values, size, interpolation=interpolation)).clip(0, 1)
