"""Taking the old background's colour out of half-transparent pixels.

This is the blur fusion of Forte and Pitié (2021), with push and pull in place of its two blurs.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.features.filling import spread
from popout.features.maps import dot, resized, with_at_most
from popout.outputs.geometry import bounds

# The colours are estimated as in a photo of this size, up to so many pixels from the subject's box.
_ESTIMATE_PIXELS, _SURROUNDINGS = 300_000, 24
_LEAST_CONTRAST = 100.0
_MOST_FRINGE = 0.25
# OpenCV samples from pictures, and at lists of places, of fewer than 32,767 pixels a side.
_MOST_SAMPLED = 16_000
_BAND_PIXELS = 1_000_000
# Mixed pixels count a little, so that a strand with no opaque core still has its own colour.
_PURITY = (np.linspace(0, 1, 256) ** 24).astype(np.float32)


def foreground(rgb: UInt8Array, alpha: UInt8Array) -> UInt8Array:
    """The subject's own colours: those of the photo where it is opaque, black where it is clear."""
    height, width = alpha.shape
    colours = np.asarray(cv2.copyTo(rgb, alpha, np.zeros(rgb.shape, np.uint8)), np.uint8)
    if not alpha.any():
        return colours
    shrink = max(1, alpha.size / _ESTIMATE_PIXELS)
    box = bounds(alpha).grown(round(_SURROUNDINGS * shrink**0.5), (width, height))
    pixels = alpha[box.window].size / shrink
    small, small_alpha = (with_at_most(one[box.window], pixels) for one in (rgb, alpha))
    front, back = (spread(small, _PURITY.take(one)) for one in (small_alpha, ~small_alpha))
    size = (min(small.shape[1], _MOST_SAMPLED), min(small.shape[0], _MOST_SAMPLED))
    front, back = resized(front, size), resized(back, size)
    levels, opacities = colours.reshape(-1), alpha.reshape(-1)
    for places in _mixed_pixels(opacities):
        rows = places // width
        across = (places - rows * width - box.left + 0.5) * (size[0] / box.size[0]) - 0.5
        down = (rows - box.top + 0.5) * (size[1] / box.size[1]) - 0.5
        near, far = (_sampled(one, across, down) for one in (front, back))
        channels = 3 * places + np.arange(3)[:, None]
        opacity = np.divide(opacities.take(places), 255, dtype=np.float32)
        levels[channels] = _unmixed(levels.take(channels), opacity, near, far)
    return colours


def _mixed_pixels(opacities: UInt8Array) -> Iterator[NDArray[np.intp]]:
    """Their places, a few at a time, so that a large veil takes little memory."""
    for start in range(0, len(opacities), _BAND_PIXELS):
        band = opacities[start : start + _BAND_PIXELS]
        places = start + np.flatnonzero((band > 0) & (band < 255))
        for first in range(0, len(places), _MOST_SAMPLED):
            yield places[first : first + _MOST_SAMPLED]


def _sampled(
    picture: FloatArray, across: NDArray[np.floating], down: NDArray[np.floating]
) -> FloatArray:
    """Bilinear, with a row for each channel."""
    x, y = (one.astype(np.float32)[None] for one in (across, down))
    samples = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.ascontiguousarray(samples[0].T, np.float32)


def _unmixed(
    seen: UInt8Array, opacity: FloatArray, near: FloatArray, far: FloatArray
) -> UInt8Array:
    """`near` and `far` are the colours of the subject and of the background around each pixel."""
    offset, towards, clear = seen - near, far - near, 1 - opacity
    # An alpha that is a little too high must not leave a fringe of background.
    hidden = dot(offset, towards) / (dot(towards, towards) + _LEAST_CONTRAST)
    hidden = hidden.clip(clear, clear + np.minimum(8 * clear, _MOST_FRINGE))
    # By least squares, or a gold hook would take the colour of the bead beside it.
    share = opacity / (opacity**2 + clear**2)
    return (near + share * (offset - hidden * towards) + 0.5).clip(0, 255).astype(np.uint8)
