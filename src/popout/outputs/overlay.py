"""A map drawn on its photo."""

import cv2
import numpy as np
from PIL import Image

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.photo import Pixels
from popout.io.profiles import to_srgb

_PHOTO_SHARE = 0.45


def grey_levels(saliency: FloatArray) -> UInt8Array:
    """`to_bytes` in one pass, which is right only for values that are never negative."""
    return np.asarray(cv2.convertScaleAbs(saliency, alpha=255))


def heat_map(rgb: UInt8Array, saliency: FloatArray) -> UInt8Array:
    """The photo dimmed where the map is low, and glowing from red to yellow where it is high."""
    levels = resized(grey_levels(saliency), (rgb.shape[1], rgb.shape[0]))
    heat = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
    return np.asarray(cv2.addWeighted(rgb, _PHOTO_SHARE, heat, 1 - _PHOTO_SHARE, 0, dst=heat))


def overlaid(pixels: Pixels, saliency: FloatArray) -> Image.Image:
    heat = heat_map(to_srgb(pixels.flattened(), pixels.profile), saliency)
    return Pixels(heat, dpi=pixels.dpi, credit=pixels.credit).image()
