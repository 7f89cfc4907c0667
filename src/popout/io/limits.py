"""The limit on a picture's size, also where Pillow comes upon one picture inside another."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PIL import ExifTags, Image

from popout.errors import InputError, TooLargeError

Size = tuple[int, int]

# libpng's own. Resampling needs tables as long as a side, and Pillow a buffer for each row.
LONGEST_SIDE = 1_000_000
_TILE_SIDES = (ExifTags.Base.TileWidth, ExifTags.Base.TileLength)
_LARGEST_USUAL_TILE = 2048**2
_limit_here: ContextVar[float | None] = ContextVar("max_megapixels", default=None)
_pillows_check = Image._decompression_bomb_check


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


def check_tiles(image: Image.Image, max_megapixels: float) -> None:
    """A TIFF's tiles are decoded whole, however far they reach beyond the picture."""
    if image.format == "TIFF":
        tags = image.getexif()
        width, height = (int(tags.get(tag, 1)) for tag in _TILE_SIDES)
        if width * height > _LARGEST_USUAL_TILE:
            check_size((width, height), max_megapixels)


@contextmanager
def pillow_limited_to(max_megapixels: float) -> Iterator[None]:
    """In this thread, Pillow refuses exactly what `check_size` does."""
    token = _limit_here.set(max_megapixels)
    try:
        yield
    finally:
        _limit_here.reset(token)


def _check_for_pillow(size: Size, **options: bool) -> None:
    limit = _limit_here.get()
    if limit is None:
        _pillows_check(size, **options)
    else:
        check_size(size, limit)


# Pillow's plugins call this before they allocate. Its public setting, MAX_IMAGE_PIXELS, would
# change the limit of every other thread too, and only warns up to twice its value.
Image._decompression_bomb_check = _check_for_pillow
