"""What goes behind a cut-out, or around a padded crop."""

import os
from dataclasses import replace
from numbers import Integral, Real
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageColor, ImageOps

from popout.arrays import UInt8Array
from popout.errors import SettingError
from popout.features.filling import spread
from popout.features.maps import resized, with_long_side
from popout.io.limits import Size
from popout.io.photo import Photo, Pixels, Source
from popout.io.profiles import from_srgb
from popout.io.raster import rgb_of
from popout.outputs.placement import Placement

Colour = tuple[int, int, int]
Background = Literal["transparent", "blur"] | Source | Colour | None
Padding = Colour | Literal["blur"]
Backdrop = Padding | Photo

_WHITE = (255, 255, 255)
_BLUR_SIDE = 256
_BLUR_DEVIATION = 0.015  # As a share of the longer side.


def is_word(text: str) -> bool:
    """Whether a text names a background by itself, with no file."""
    try:
        ImageColor.getrgb(text)
    except ValueError:
        return text.lower() in ("blur", "transparent")
    return True


def backdrop(background: Background) -> Backdrop | None:
    """What a user's word, colour or picture stands for. None is transparent."""
    if isinstance(background, str):
        if background.lower() == "blur":
            return "blur"
        if background.lower() == "transparent":
            return None
        if is_word(background):
            return _colour(ImageColor.getrgb(background))
        # Unlike Path.is_file, this does not fail on a name that is too long for a file.
        if not os.path.isfile(background):  # noqa: PTH113
            raise SettingError(f"background {background!r} is not a colour, 'blur' or a file")
    if isinstance(background, tuple):
        return _colour(background)
    return None if background is None else Photo(background)


def padding(pad: str | Colour | None) -> Padding | None:
    """What a user's word or colour stands for."""
    if pad is None:
        return None
    named = isinstance(pad, tuple) or (isinstance(pad, str) and is_word(pad))
    behind = backdrop(pad) if named else None
    if behind is None or isinstance(behind, Photo):
        raise SettingError(f"pad is 'blur' or a colour, such as white or #20a040, not {pad!r}")
    return behind


def _colour(levels: tuple[int, ...]) -> Colour:
    in_range = all(isinstance(level, Real) and 0 <= level <= 255 for level in levels)
    if len(levels) < 3 or levels[3:] not in ((), (255,)) or not in_range:
        raise SettingError(f"a background colour is opaque RGB in 0..255, not {levels}")
    if 0 < max(levels) <= 1 and not all(isinstance(level, Integral) for level in levels):
        raise SettingError(f"a background colour is RGB in 0..255, but {levels} looks like 0..1")
    return int(levels[0]), int(levels[1]), int(levels[2])


def painted(
    behind: Backdrop, photo: Pixels, alpha: UInt8Array, placement: Placement
) -> Image.Image:
    """The canvas with nothing but the backdrop on it, in the photo's colour space."""
    if isinstance(behind, Photo):
        return Image.fromarray(from_srgb(_covering(behind, placement.canvas), photo.profile))
    if isinstance(behind, tuple):
        return plain(behind, placement.canvas, photo.profile)
    if not placement.is_window:
        return blurred_cover(photo, alpha, placement.canvas)
    blurred = resized(_blurred(photo, alpha), photo.size)
    return Image.fromarray(placement(Pixels(blurred)).rgb)


def plain(colour: Colour, size: Size, profile: bytes | None) -> Image.Image:
    # A profile's rounding must not make white 254, which shops refuse.
    if colour != _WHITE:
        colour = tuple(from_srgb(np.array([[colour]], np.uint8), profile)[0, 0].tolist())
    return Image.new("RGB", size, colour)


def blurred_cover(photo: Pixels, alpha: UInt8Array | None, size: Size) -> Image.Image:
    """The middle of the blurred photo, without the subject that `alpha` marks, filling `size`."""
    return ImageOps.fit(Image.fromarray(_blurred(photo, alpha)), size, Image.Resampling.BILINEAR)


def composited(front: Pixels, canvas: Image.Image) -> Pixels:
    """`front` over an opaque canvas of its own size, which is drawn on."""
    layer = front.image()
    canvas.paste(layer, mask=layer)
    return replace(front, rgb=rgb_of(canvas), alpha=None)


def _covering(picture: Photo, size: Size) -> UInt8Array:
    """The middle of the picture, scaled to fill `size`."""
    scale = max(size[0] / picture.size[0], size[1] / picture.size[1])
    area = int((picture.size[0] * scale + 2) * (picture.size[1] * scale + 2))
    rgb = picture.reduced(area, own_levels=True)
    return np.asarray(ImageOps.fit(Image.fromarray(rgb), size))


def _blurred(photo: Pixels, alpha: UInt8Array | None) -> UInt8Array:
    """At a small size. The subject is painted out first, or its colours would glow around it."""
    side = min(_BLUR_SIDE, max(photo.size))
    small = with_long_side(photo.flattened(), side)
    filled = small if alpha is None else spread(small, with_long_side(alpha, side) == 0)
    blurred = cv2.GaussianBlur(filled, (0, 0), _BLUR_DEVIATION * side)
    return np.asarray(np.rint(blurred), np.uint8)
