"""A soft shadow where a cut-out meets the ground."""

import cv2
import numpy as np
from PIL import Image

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized, with_long_side
from popout.io.photo import Pixels
from popout.outputs.geometry import Box
from popout.outputs.placement import cut_lengths, visible_bounds, with_picture

# The shadow is drawn for a subject whose longer side has this many pixels.
_SIDE = 250
_BORDER = 20
REACH = f"{_BORDER / _SIDE:.0%}"
"""How far a shadow reaches beyond the subject's box, as a share of its longer side."""
# What lies in this lowest share of the subject may stand on the ground.
_BASE = 0.22
# Each layer's darkness, how far it drops, and the deviations of its blur across and down.
_CONTACT = (0.6, 1.5, 2.0, 1.4)
_AMBIENT = (0.3, 3.0, 6.0, 4.0)


def with_shadow(cutout: Pixels) -> Pixels:
    """Over a black layer, which suits any background. A subject cut at the bottom casts none."""
    alpha = cutout.alpha
    if alpha is None or not alpha.any():
        return cutout
    box = visible_bounds(alpha)
    if cut_lengths(alpha, box)[3]:
        return cutout
    small = with_long_side(alpha[box.window], _SIDE)
    darkness = _darkness(np.pad(small > small.max() // 4, _BORDER))
    border = round(_BORDER * max(box.size) / _SIDE)
    place = Box(box.left - border, box.top - border, box.right + border, box.bottom + border)
    levels = resized(np.rint(darkness * 255).astype(np.uint8), place.size)
    opacity = Image.new("L", cutout.size)
    opacity.paste(Image.fromarray(levels), place)
    layer = Image.new("RGBA", cutout.size)
    layer.putalpha(opacity)
    return with_picture(cutout, Image.alpha_composite(layer, cutout.image()))


def _darkness(shape: BoolArray) -> FloatArray:
    """A dark line under what touches the ground, and a faint pool under all that stands on it."""
    rows = np.arange(len(shape), dtype=np.float32)[:, None]
    ground = len(shape) - _BORDER
    nearness = (1 - (ground - rows) / (_BASE * (ground - _BORDER))).clip(0, 1)
    base = (shape & (nearness > 0)).view(np.uint8)
    footprint = np.zeros_like(base)
    if base.any():
        cv2.fillConvexPoly(footprint, cv2.convexHull(cv2.findNonZero(base)), 1)
    contact, ambient = _cast(base * nearness, *_CONTACT), _cast(footprint * nearness, *_AMBIENT)
    return 1 - (1 - contact) * (1 - ambient)


def _cast(
    shape: FloatArray, darkness: float, drop: float, across: float, down: float
) -> FloatArray:
    shift = np.array([[1, 0, 0], [0, 1, drop]], np.float32)
    dropped = cv2.warpAffine(shape.astype(np.float32), shift, shape.shape[::-1])
    return darkness * np.asarray(cv2.GaussianBlur(dropped, (0, 0), across, sigmaY=down))
