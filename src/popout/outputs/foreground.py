"""Taking the old background's colour out of half-transparent pixels.

This is the blur fusion of Forte and Pitié (2021), with push and pull in place of its two blurs.
"""

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.filling import spread
from popout.features.maps import with_at_most
from popout.kernel import kernel

_ESTIMATE_PIXELS = 300_000
_LEAST_CONTRAST = 100.0
_MOST_FRINGE = 0.25
# Mixed pixels count a little, so that a strand with no opaque core still has its own colour.
_PURITY = (np.linspace(0, 1, 256) ** 24).astype(np.float32)


def foreground(rgb: UInt8Array, alpha: UInt8Array) -> UInt8Array:
    """The subject's own colours: those of the photo where it is opaque, black where it is clear."""
    small, small_alpha = (with_at_most(one, _ESTIMATE_PIXELS) for one in (rgb, alpha))
    front, back = spread(small, _PURITY[small_alpha]), spread(small, _PURITY[255 - small_alpha])
    colours = np.array(rgb, order="C")
    _unmix(colours, alpha, front, back, np.empty((2, 3), np.float32))
    return colours


@kernel
def _unmix(
    colours: UInt8Array, alpha: UInt8Array, front: FloatArray, back: FloatArray, scratch: FloatArray
) -> None:
    height, width = alpha.shape
    near, far = scratch[0], scratch[1]
    for y in range(height):
        for x in range(width):
            if alpha[y, x] == 0:
                for channel in range(3):
                    colours[y, x, channel] = 0
            elif alpha[y, x] < 255:
                opacity = alpha[y, x] / 255
                down, across = (y + 0.5) / height, (x + 0.5) / width
                along, contrast = 0.0, _LEAST_CONTRAST
                for channel in range(3):
                    near[channel] = _sample(front, down, across, channel)
                    far[channel] = _sample(back, down, across, channel)
                    towards = far[channel] - near[channel]
                    along += (colours[y, x, channel] - near[channel]) * towards
                    contrast += towards * towards
                # An alpha that is a little too high must not leave a fringe of background.
                hidden = 1 - opacity
                hidden = min(max(along / contrast, hidden), hidden + min(8 * hidden, _MOST_FRINGE))
                # By least squares, or a gold hook would take the colour of the bead beside it.
                share = opacity / (opacity**2 + (1 - opacity) ** 2)
                for channel in range(3):
                    mixed = near[channel] + hidden * (far[channel] - near[channel])
                    own = near[channel] + share * (colours[y, x, channel] - mixed)
                    colours[y, x, channel] = min(max(own + 0.5, 0), 255)


@kernel
def _sample(picture: FloatArray, down: float, across: float, channel: int) -> float:
    """Bilinear, at a place given as shares of the height and width."""
    height, width = picture.shape[:2]
    y, x = max(down * height - 0.5, 0.0), max(across * width - 0.5, 0.0)
    top, left = int(y), int(x)
    bottom, right = min(top + 1, height - 1), min(left + 1, width - 1)
    y, x = y - top, x - left
    upper = (1 - x) * picture[top, left, channel] + x * picture[top, right, channel]
    lower = (1 - x) * picture[bottom, left, channel] + x * picture[bottom, right, channel]
    return (1 - y) * upper + y * lower
