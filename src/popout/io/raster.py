"""From Pillow's pictures and from arrays to plain values: upright, at their own depth."""

import re
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from popout.errors import InputError
from popout.io import profiles
from popout.io.limits import check_picture

Window = tuple[int, int, int, int]

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
SIDEWAYS = {5, 6, 7, 8}
_CENTIMETRES_PER_INCH = 2.54
_DAMAGED_TAGS = (KeyError, OSError, SyntaxError, TypeError, ValueError, struct.error)


@dataclass(frozen=True)
class Raster:
    """`values` is HxW or HxWx3, and `alpha` HxW, each of any numeric type."""

    values: NDArray[Any]
    alpha: NDArray[Any] | None = None
    profile: bytes | None = None
    """The ICC profile of RGB values that are not plain sRGB."""
    dpi: tuple[float, float] | None = None
    more_frames: bool = False
    """Whether this is only the first frame or page of its file."""


def orientation_of(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except _DAMAGED_TAGS:  # They do not spoil the picture.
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
    except _DAMAGED_TAGS:
        return None
    # Pillow reports 1 for a TIFF that states none, and JPEG holds no more than 16 bits.
    return (x, y) if 1 < x < 2**16 and 1 < y < 2**16 else None


def from_image(image: Image.Image, window: Window | None = None) -> Raster:
    """`window` is the left, top, right and bottom of the only upright pixels that are wanted."""
    stored_as = " ".join(str(tile[3]) for tile in getattr(image, "tile", ()))
    image.load()
    orientation, dpi = orientation_of(image), _dpi(image)
    if orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
    if window is not None:
        image = image.crop(window)
    if dpi and orientation in SIDEWAYS:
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


def from_array(array: NDArray[Any], max_megapixels: float) -> Raster:
    if array.dtype.kind not in "buif":
        raise InputError(f"expected integers or floats, not {array.dtype}")
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (1, 3, 4)):
        raise InputError(f"expected the shape HxW, HxWx3 or HxWx4, not {array.shape}")
    check_picture((array.shape[1], array.shape[0]), max_megapixels)
    _check_finite(array)
    # A copy, since the caller may fill the same array with the next frame.
    array = np.array(array, order="C")
    if array.ndim == 2 or array.shape[2] == 1:
        return Raster(array.reshape(array.shape[:2]))
    return Raster(array[..., :3], array[..., 3] if array.shape[2] == 4 else None)
