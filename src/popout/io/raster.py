"""From Pillow's pictures and from arrays to plain values: upright, at their own depth."""

import re
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from popout.arrays import UInt8Array
from popout.errors import InputError
from popout.io import profiles
from popout.io.limits import Size, check_picture
from popout.io.metadata import NO_CREDIT, SIDEWAYS, TURNS, Credit, credit_of, dpi_of, orientation_of

Window = tuple[int, int, int, int]
"""Left, top, right and bottom."""


@dataclass(frozen=True)
class Raster:
    """`values` is HxW or HxWx3, and `alpha` HxW, each of any numeric type."""

    values: NDArray[Any]
    alpha: NDArray[Any] | None = None
    profile: bytes | None = None
    """The ICC profile of RGB values that are not plain sRGB."""
    dpi: tuple[float, float] | None = None
    credit: Credit = NO_CREDIT
    orientation: int = 1
    """The EXIF orientation that has been applied."""
    indices: NDArray[np.uint8] | None = None
    """Each pixel's place in the palette, if the file has one with colours in it."""
    more_frames: bool = False
    """Whether this is only the first frame or page of its file."""


def from_image(
    image: Image.Image, window: Window | None = None, memory: UInt8Array | None = None
) -> Raster:
    """`window` holds the only pixels that are wanted, as they are stored.

    `memory` is what `load_into_array` gave for the image.
    """
    stored_as = " ".join(str(tile[3]) for tile in getattr(image, "tile", ()))
    # Pillow turns a TIFF as it loads it, and then drops the tag.
    turned_in_loading = orientation_of(image) if image.format == "TIFF" else 1
    image.load()
    orientation, dpi, credit = orientation_of(image), dpi_of(image), credit_of(image)
    left, top, right, bottom = window = window or (0, 0, *image.size)
    if memory is not None and orientation not in TURNS:
        rgb = cv2.cvtColor(memory[top:bottom, left:right], cv2.COLOR_RGBA2RGB)
        return Raster(np.asarray(rgb), None, profiles.grey_or_rgb(image)[1], dpi, credit)
    if window != (0, 0, *image.size):
        # At the window's own size this is `crop`, without Pillow's limit on pixels.
        image = image.resize((right - left, bottom - top), Image.Resampling.NEAREST, window)
    if orientation in TURNS:
        image = image.transpose(TURNS[orientation])
    if dpi and orientation in SIDEWAYS:
        dpi = dpi[::-1]
    alpha, indices = _alpha(image, stored_as), _indices(image)
    values, profile = _values(image, stored_as)
    if "nclx_profile" in image.info and not image.info.get("icc_profile"):
        values, profile = profiles.from_nclx(values, image.info["nclx_profile"])
    return Raster(values, alpha, profile, dpi, credit, max(orientation, turned_in_loading), indices)


def load_into_array(image: Image.Image) -> UInt8Array:
    """Has Pillow decode an RGB file into an array, where each pixel has a fourth, unused byte.

    That saves a copy.
    """
    # With a row to spare, since Pillow wants whole rows of a picture that `window_of` makes.
    memory = np.zeros((image.height + 1, image.width, 4), np.uint8)
    _held_in(memory, image).load()
    return memory


def load_from_array(image: Image.Image, memory: UInt8Array) -> UInt8Array:
    """Gives an opened file the pixels that `load_into_array` would, so that it is not decoded."""
    _held_in(memory, image).tile = []  # type: ignore[attr-defined]
    return memory


def shrunk(memory: UInt8Array, scale: int) -> UInt8Array:
    """What `load_into_array` gave, smaller by a power of two."""
    if scale == 1:
        return memory
    half = cv2.resize(memory[:-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # JPEG rounds an odd side up, and there is a row to spare again.
    bordered = cv2.copyMakeBorder(half, 0, 2, 0, 1, cv2.BORDER_REPLICATE)
    return shrunk(np.asarray(bordered, np.uint8), scale // 2)


def window_of(memory: UInt8Array, window: Window) -> Image.Image:
    """A part of what `load_into_array` gave. It shares that memory, unless most would be wasted."""
    left, top, right, bottom = window
    image = _held_in(memory, Image.new("RGB", (right - left, bottom - top), None), (left, top))
    return image if 3 * image.width * image.height > memory[..., 0].size else image.copy()


def to_image(rgb: UInt8Array, alpha: UInt8Array | None) -> Image.Image:
    memory = np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA), np.uint8)
    if alpha is not None:
        memory[..., 3] = alpha
    mode = "RGB" if alpha is None else "RGBA"
    return _held_in(memory, Image.new(mode, (rgb.shape[1], rgb.shape[0]), None))


def rgb_of(image: Image.Image) -> UInt8Array:
    """As `np.array` of an RGB picture, which takes three times as long for a large one."""
    memory = np.empty((image.height, image.width, 4), np.uint8)
    _held_in(memory, Image.new("RGB", image.size, None)).paste(image)
    return np.asarray(cv2.cvtColor(memory, cv2.COLOR_RGBA2RGB))


def _held_in(memory: UInt8Array, image: Image.Image, corner: Size = (0, 0)) -> Image.Image:
    """Gives an empty picture an array to keep its pixels in.

    NumPy's memory comes in huge pages. Pillow's own takes half as long to fetch from the system as
    a large JPEG takes to decode.
    """
    row, pixel, _ = memory.strides
    start, layout = corner[1] * row + corner[0] * pixel, (image.mode, row, 1)
    image.im = Image.core.map_buffer(memory, image.size, "raw", start, layout)  # type: ignore[attr-defined]
    return image


def as_stored(window: Window, upright: Size, orientation: int) -> Window:
    """Where a window of the upright picture lies among the stored pixels."""
    left, top, right, bottom = window
    if orientation in (2, 3, 6, 7):
        left, right = upright[0] - right, upright[0] - left
    if orientation in (3, 4, 7, 8):
        top, bottom = upright[1] - bottom, upright[1] - top
    return (top, left, bottom, right) if orientation in SIDEWAYS else (left, top, right, bottom)


def _values(image: Image.Image, stored_as: str) -> tuple[NDArray[Any], bytes | None]:
    if image.mode.startswith(("I", "F")):
        values = np.asarray(image)
        _check_finite(values)
        return values << 4 if "I;12" in stored_as else values, None
    image, profile = profiles.grey_or_rgb(image)
    values = rgb_of(image) if image.mode == "RGB" else np.asarray(image)
    if re.search(";16[BLN]", stored_as):
        # Pillow keeps the high byte of 16-bit colour. The type tells that it may be part-filled.
        values = values * np.uint16(257)
    return values, profile


def _indices(image: Image.Image) -> NDArray[np.uint8] | None:
    palette = image.getpalette() if image.mode == "P" else None
    if not palette or palette[0::3] == palette[1::3] == palette[2::3]:
        return None
    return np.asarray(image)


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
