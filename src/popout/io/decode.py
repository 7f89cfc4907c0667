"""The one place where files become pixels: upright, the first frame, at their own depth."""

import io
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, JpegImagePlugin, UnidentifiedImageError

from popout.errors import InputError, TooLargeError
from popout.io import profiles
from popout.io.defaults import MAX_MEGAPIXELS

Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]
Size = tuple[int, int]

# Pillow only writes or only recognises these, or for EPS would run Ghostscript on the file.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "MPEG", "PALM", "PDF"}
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {5, 6, 7, 8}
_CENTIMETRES_PER_INCH = 2.54
_pillow_limit_lock = threading.RLock()


@dataclass(frozen=True)
class Raster:
    """`values` is HxW or HxWx3, and `alpha` HxW, each of any numeric type."""

    values: NDArray[Any]
    alpha: NDArray[Any] | None = None
    profile: bytes | None = None
    """The ICC profile of RGB values that are not plain sRGB."""
    dpi: tuple[float, float] | None = None


@cache
def extensions() -> dict[str, str]:
    """The format of each lower-case extension that can be read."""
    pi_heif.register_heif_opener()
    registered = Image.registered_extensions()
    return {suffix: kind for suffix, kind in registered.items() if kind not in _NOT_DECODED}


class NamedBytes(bytes):
    """A file's content, with what to call it in a message."""

    name: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "NamedBytes":
        named = cls(content)
        named.name = name
        return named


def name_of(source: Source) -> str:
    """What to call a source in a message."""
    if isinstance(source, NamedBytes):
        return source.name
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return "array" if isinstance(source, np.ndarray) else "image"


def check_header(start: bytes, max_megapixels: float) -> bool:
    """Whether the first bytes of a file show that it is within the limit. Decodes no pixels.

    False if they do not tell yet. If they show that it is over the limit, `TooLargeError`.
    """
    if start.startswith(b"\0\0\1\0"):  # Pillow decodes an icon as it opens it.
        return False
    try:
        with _reported(name_of(start), max_megapixels):
            _open(io.BytesIO(start), max_megapixels)
    except TooLargeError:
        raise
    except InputError:
        return False
    return True


def decode(source: Source, max_megapixels: float = MAX_MEGAPIXELS) -> Raster:
    decoded = decode_or_defer(source, max_megapixels)
    return decoded.decode() if isinstance(decoded, Jpeg) else decoded


def decode_or_defer(source: Source, max_megapixels: float) -> "Raster | Jpeg":
    """A JPEG file is left encoded, since a small version of it is much cheaper to decode."""
    name = name_of(source)
    if isinstance(source, np.ndarray):
        return _from_array(source, max_megapixels)
    if not isinstance(source, Image.Image | bytes | str | os.PathLike):
        kind = type(source).__name__
        raise InputError(f"expected a path, bytes, a PIL image or an array, not {kind}")
    with _reported(name, max_megapixels):
        if isinstance(source, Image.Image):
            _check_size(source.size, max_megapixels)
            return _from_image(source)
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            stream = file if file.seekable() else io.BytesIO(file.read())
            image = _open(stream, max_megapixels)
            if not isinstance(image, JpegImagePlugin.JpegImageFile):
                return _from_image(image)
            size = image.size[::-1] if _orientation(image) in _SIDEWAYS else image.size
            stream.seek(0)
            return Jpeg(name, stream.read(), size, max_megapixels)


@dataclass(frozen=True)
class Jpeg:
    name: str
    encoded: bytes
    size: Size
    max_megapixels: float

    def decode(self, size: Size | None = None) -> Raster:
        """With `size`, the upright picture is that large, or no more than twice as large."""
        with _reported(self.name, self.max_megapixels):
            image: Image.Image = _open(io.BytesIO(self.encoded), self.max_megapixels)
            if size is not None and size != self.size:
                orientation = _orientation(image)
                drafted = image.draft(None, size[::-1] if orientation in _SIDEWAYS else size)
                # A side that the scale does not divide ends in a part of a pixel.
                if drafted and drafted[1][2:] != image.size:
                    image = image.resize(image.size, Image.Resampling.BICUBIC, drafted[1])
                    image.getexif()[ExifTags.Base.Orientation] = orientation
            return _from_image(image)


@contextmanager
def _reported(name: str, max_megapixels: float) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise TooLargeError(f"{name}: {_too_large(max_megapixels)}") from error
    except TooLargeError as error:
        raise TooLargeError(f"{name}: {error}") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image, or too damaged to recognise") from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow's plugins raise almost any type on a damaged file.
        cause = getattr(error, "strerror", None) or str(error) or "damaged file"
        raise InputError(f"{name}: {' '.join(cause.split())}") from error


def _too_large(max_megapixels: float) -> str:
    return f"larger than the limit of {max_megapixels:g} megapixels (--max-megapixels raises it)"


def _check_size(size: Size, max_megapixels: float) -> None:
    if size[0] * size[1] > max_megapixels * 1e6:
        raise TooLargeError(f"{size[0]}x{size[1]} is {_too_large(max_megapixels)}")
    if 0 in size:
        raise InputError("holds no pixels")


@contextmanager
def _pillow_limit_at_least(pixels: float) -> Iterator[None]:
    """Pillow's own limit belongs to the whole process, so it is lifted only for a moment."""
    with _pillow_limit_lock:
        usual = Image.MAX_IMAGE_PIXELS
        if usual is not None:
            Image.MAX_IMAGE_PIXELS = max(usual, int(min(pixels, 2**62)))
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _open(file: BinaryIO, max_megapixels: float) -> Image.Image:
    if not file.read(1):
        raise InputError("the file is empty")
    file.seek(0)
    extensions()
    formats = [kind for kind in Image.ID if kind not in _NOT_DECODED]
    with _pillow_limit_at_least(max_megapixels * 1e6):
        image = Image.open(file, formats=formats)
    _check_size(image.size, max_megapixels)
    return image


def _orientation(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError):  # Damaged tags do not spoil the picture.
        return 1
    return orientation if orientation in _TURNS else 1


def _dpi(image: Image.Image) -> tuple[float, float] | None:
    try:
        if "dpi" in image.info:
            x, y = map(float, image.info["dpi"])
        else:  # WebP, AVIF and HEIC state it only in EXIF.
            tags = image.getexif()
            unit = _CENTIMETRES_PER_INCH if tags.get(ExifTags.Base.ResolutionUnit) == 3 else 1
            x = float(tags[ExifTags.Base.XResolution]) * unit
            y = float(tags[ExifTags.Base.YResolution]) * unit
    except (KeyError, TypeError, SyntaxError, ValueError, OSError):
        return None
    # Pillow reports 1 for a TIFF that states none, and JPEG holds no more than 16 bits.
    return (x, y) if 1 < x < 2**16 and 1 < y < 2**16 else None


def _from_image(image: Image.Image) -> Raster:
    stored_as = " ".join(str(tile[3]) for tile in getattr(image, "tile", ()))
    pixels = image.width * image.height
    with _pillow_limit_lock:
        exceeds = pixels > (Image.MAX_IMAGE_PIXELS or pixels)
    with _pillow_limit_at_least(pixels) if exceeds else nullcontext():
        image.load()
    orientation, dpi = _orientation(image), _dpi(image)
    if orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
    if dpi and orientation in _SIDEWAYS:
        dpi = dpi[::-1]
    alpha = _alpha(image, stored_as)
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        _check_finite(values)
        return Raster(values, alpha, None, dpi)
    image, profile = profiles.grey_or_rgb(image)
    values = np.asarray(image)
    if re.search(";16[BLN]", stored_as):
        # Pillow keeps the high byte of 16-bit colour. The type tells that it may be part-filled.
        values = values * np.uint16(257)
    return Raster(values, alpha, profile, dpi)


def _alpha(image: Image.Image, stored_as: str) -> NDArray[Any] | None:
    if not image.has_transparency_data:
        return None
    if image.mode[-1] in "Aa":
        return np.asarray(image.getchannel(len(image.getbands()) - 1))
    if image.mode in ("P", "1"):
        return np.asarray(image.convert("RGBA").getchannel("A"))
    # Pillow brings a PNG's pixels to 8 bits, but leaves its transparent colour as it was stored.
    key = np.asarray(image.info["transparency"])
    if stored_as == "RGB;16B":
        key = key >> 8
    elif stored_as in ("L;2", "L;4") and key < 2 ** int(stored_as[-1]):
        key = key * (255 // (2 ** int(stored_as[-1]) - 1))
    return (np.atleast_3d(np.asarray(image)) != key).any(axis=2)


def _check_finite(values: NDArray[Any]) -> None:
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError("holds NaN or infinite values")


def _from_array(array: NDArray[Any], max_megapixels: float) -> Raster:
    with _reported("array", max_megapixels):
        if array.dtype.kind not in "buif":
            raise InputError(f"expected integers or floats, not {array.dtype}")
        if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (1, 3, 4)):
            raise InputError(f"expected the shape HxW, HxWx3 or HxWx4, not {array.shape}")
        _check_size((array.shape[1], array.shape[0]), max_megapixels)
        _check_finite(array)
    # A copy, since the caller may fill the same array with the next frame.
    array = np.array(array, order="C")
    if array.ndim == 2 or array.shape[2] == 1:
        return Raster(array.reshape(array.shape[:2]))
    return Raster(array[..., :3], array[..., 3] if array.shape[2] == 4 else None)
