"""The limit on a picture's size, also where one picture lies inside another."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from PIL import ExifTags, Image

from popout.errors import InputError, TooLargeError

Size = tuple[int, int]

# libpng's own. Resampling needs tables as long as a side, and Pillow a buffer for each row.
LONGEST_SIDE = 1_000_000
_TILE_SIDES = (ExifTags.Base.TileWidth, ExifTags.Base.TileLength)
_LARGEST_USUAL_TILE = 2048**2
_lifting = threading.Lock()


def check_size(size: Size, max_megapixels: float) -> None:
    width, height = size
    if not width * height <= max_megapixels * 1e6:
        raise TooLargeError(
            f"{width}x{height} is larger than the limit of {max_megapixels:g} megapixels "
            "(--max-megapixels raises it)"
        )
    if max(size) > LONGEST_SIDE:
        raise TooLargeError(f"{width}x{height} has a side of over {LONGEST_SIDE:,} pixels")


def check_picture(size: Size, max_megapixels: float) -> None:
    check_size(size, max_megapixels)
    if 0 in size:
        raise InputError("holds no pixels")


def check_icon(file: BinaryIO, max_megapixels: float) -> None:
    """Opening a Windows icon decodes its largest picture, which can be a PNG of any size."""
    from PIL.IcoImagePlugin import IcoFile

    file.seek(0)
    check_size(IcoFile(file).frame(0).size, max_megapixels)


def check_wrapped(image: Any, max_megapixels: float) -> None:  # noqa: ANN401
    """A TIFF's tiles and a macOS icon's PNG are decoded whole, whatever size the header states."""
    if image.format == "TIFF":
        tags = image.getexif()
        width, height = (int(tags.get(tag, 1)) for tag in _TILE_SIDES)
        if width * height > _LARGEST_USUAL_TILE:
            check_size((width, height), max_megapixels)
    elif image.format == "ICNS":
        check_size(image.icns.getimage(image.best_size).size, max_megapixels)


@contextmanager
def without_pillows_limit() -> Iterator[None]:
    """For the moment of reading a header. Pillow has no such switch for one thread alone."""
    with _lifting:
        check, this_thread = Image._decompression_bomb_check, threading.get_ident()

        def for_other_threads(size: Size, **options: bool) -> None:
            if threading.get_ident() != this_thread:
                check(size, **options)

        Image._decompression_bomb_check = for_other_threads
        try:
            yield
        finally:
            Image._decompression_bomb_check = check


def lift_pillows_limit(image: Any) -> None:  # noqa: ANN401
    """Pillow holds a TIFF to its own limit again as it loads, unless the memory is there."""
    if image.format == "TIFF":
        stored = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        image.im = Image.new(image.mode, stored, None).im
