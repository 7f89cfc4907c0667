"""Photos to learn from, made of cut-outs.

On a blank ground, all that could be learned is "whatever is not blank".
"""

import zlib

import cv2
import numpy as np

from popout.arrays import BoolArray, UInt8Array
from popout.errors import InputError
from popout.features.maps import resized
from popout.io.decode import Source, decode, name_of
from popout.io.depth import to_bytes
from popout.io.masks import read_mask
from popout.io.photo import Photo

CLUTTER_SIDE = 448
LEAVES = 1500
MOSTLY = 0.8


def labelled_photo(source: Source) -> tuple[Photo, BoolArray]:
    """A photo and its mask: the original if the transparency hides it, else subject on clutter."""
    raster = decode(source)
    if raster.alpha is None:
        raise InputError(
            f"{name_of(source)}: has no transparency; give masks, or cut-outs with an alpha channel"
        )
    opacity = to_bytes(raster.alpha)
    mask = read_mask(opacity)
    rgb = Photo(raster.values).analysed().rgb
    hidden = opacity[1:] == 0
    if not hidden.any() or (rgb[1:] == rgb[:-1]).all(axis=2)[hidden].mean() < MOSTLY:
        return Photo(rgb), mask
    random = np.random.default_rng(zlib.crc32(opacity.tobytes()))
    ground = resized(_clutter(random), (rgb.shape[1], rgb.shape[0]))
    share = opacity / np.float32(255)
    return Photo(np.asarray(cv2.blendLinear(rgb, ground, share, 1 - share))), mask


def _clutter(random: np.random.Generator) -> UInt8Array:
    """Dead leaves: overlapping shapes of all sizes, which have the statistics of photos."""
    canvas = np.full((CLUTTER_SIDE, CLUTTER_SIDE, 3), 128, np.uint8)
    tint, colourfulness = random.uniform(50, 200) + random.normal(0, 20, 3), random.uniform(3, 35)
    for radius in np.sort(6 / random.uniform(0.0005, 1, LEAVES) ** 0.5)[::-1]:
        colour = tint + random.normal(0, 35) + random.normal(0, colourfulness, 3)
        centre, axes = random.uniform(0, CLUTTER_SIDE, 2), radius * random.uniform(0.3, 3, 2)
        leaf = (centre.tolist(), axes.tolist(), random.uniform(0, 180))
        cv2.ellipse(canvas, leaf, colour.tolist(), cv2.FILLED)
    blurred = cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.5, 4))
    return (blurred + random.normal(0, 3, canvas.shape)).clip(0, 255).astype(np.uint8)
