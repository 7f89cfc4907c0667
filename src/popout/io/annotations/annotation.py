"""What every format comes to: for each photo, shapes that belong to classes."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from popout.arrays import BoolArray
from popout.errors import InputError, TooLargeError, errors_named
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.labels import MaskOrientation
from popout.io.limits import LONGEST_SIDE, Size, check_picture, check_size

Points = NDArray[np.float64]
"""Rows of (x, y)."""

MOST_MEGABYTES = 500
"""Of one file, which takes several times that in memory. COCO's own largest has 470."""


class Patch(NamedTuple):
    """The pixels of a shape, within a box that may reach over the frame."""

    left: int
    top: int
    pixels: BoolArray


class Surface(NamedTuple):
    """Where a shape is drawn. The limit is for a shape that is itself a picture."""

    size: Size
    max_megapixels: float


Shape = Callable[[Surface], Patch]
"""It must pickle, so that it can go to a cluster."""


class Category(NamedTuple):
    """A class, with whichever of the two its format gives."""

    number: int | None
    name: str | None

    def __str__(self) -> str:
        return self.name or f"class {self.number}"


@dataclass(frozen=True)
class Instance:
    category: Category
    shape: Shape | Literal["box", "line"]
    """A word, if it was marked in a way that gives no area. Points count as lines."""
    erases: bool = False
    """Whether it is a hole in what was drawn before, unless its own class is chosen."""


@dataclass(frozen=True)
class Annotation:
    """What a file says of one photo."""

    file: Path
    photo_names: tuple[PurePosixPath, ...]
    """What the photo may be called, the likeliest first."""
    instances: tuple[Instance, ...] = ()
    size: Size | None = None
    """The size that it was drawn at. Without one, it is drawn at the photo's."""
    orientation: MaskOrientation | None = None
    """Whether it was drawn after or before EXIF turned the photo, if the format settles that."""

    @property
    def name(self) -> str:
        """What to call it in a message."""
        photo = self.photo_names[0]
        return str(self.file) if photo.stem == self.file.stem else f"{self.file}, for {photo.name}"

    def drawn(self, size: Size, max_megapixels: float = MAX_MEGAPIXELS) -> BoolArray:
        """The union of its shapes."""
        with errors_named(self.name):
            check_size(size, max_megapixels)
        mask = np.zeros(size[::-1], bool)
        for instance in self.instances:
            if callable(instance.shape):
                with damage_named(self.name):
                    left, top, pixels = instance.shape(Surface(size, max_megapixels))
                window = mask[max(top, 0) :, max(left, 0) :]
                visible = pixels[max(-top, 0) :, max(-left, 0) :][: len(window), : window.shape[1]]
                window[: len(visible), : visible.shape[1]][visible] = not instance.erases
        return mask


@contextmanager
def damage_named(name: object) -> Iterator[None]:
    """Whatever a file holds in place of what its format asks for becomes one line."""
    try:
        with errors_named(name):
            yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except UnicodeError as error:
        raise InputError(f"{name}: is not text in UTF-8; save it in that encoding") from error
    except KeyError as error:
        raise InputError(f"{name}: is damaged: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(f"{name}: is damaged: {' '.join(str(error).split())}") from error


def content_of(file: Path, most_megabytes: float) -> bytes:
    if file.stat().st_size > most_megabytes * 1e6:
        raise TooLargeError(f"is larger than the limit of {most_megabytes:g} MB for such a file")
    return file.read_bytes()


def name_in(text: str) -> PurePosixPath:
    """A path as any system writes it."""
    name = PurePosixPath(*(part for part in re.split(r"[\\/]", text) if part.strip(".")))
    if not name.name:
        raise ValueError("a photo has no name")
    return name


def recorded_size(width: Any, height: Any) -> Size | None:  # noqa: ANN401
    """Tools that did not see the photo write 0, or nothing."""
    if not (width and height):
        return None
    size = int(width), int(height)
    if min(size) < 0:
        raise ValueError("a size is negative")
    check_picture(size, math.inf)  # Its pixels are counted when it is drawn.
    return size


def points_in(numbers: object) -> Points:
    """From pairs of numbers, or from one flat list."""
    values = np.array(numbers, np.float64)
    if values.size % 2 or not (np.abs(values) <= LONGEST_SIDE).all():
        raise ValueError("a shape's points are not pairs of coordinates")
    return values.reshape(-1, 2)


def box_around(points: Points, size: Size) -> tuple[int, int, int, int]:
    """The left, top, width and height of the frame's pixels that the points can touch."""
    first, last = (np.floor(each).clip(0, size) for each in (points.min(0), points.max(0) + 1))
    left, top, width, height = map(int, (*first, *(last - first)))
    return left, top, width, height


def outlined(kind: Literal["polygon", "ellipse"], points: Points, surface: Surface) -> Patch:
    """With every pixel that the outline touches, as LabelMe and Ultralytics draw."""
    from PIL import ImageDraw  # It loads FreeType, which most runs need not wait for.

    left, top, width, height = box_around(points, surface.size)
    canvas = Image.new("1", (width, height))
    if width and height:
        corners = (np.trunc(points) - (left, top)).ravel().tolist()
        getattr(ImageDraw.Draw(canvas), kind)(corners, fill=1)
    return Patch(left, top, np.array(canvas, bool).reshape(height, width))
