"""How decided a prior is. Nothing here looks at the photo, or at where the prior points."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.perceptrons import Perceptrons, Rows
from popout.kernel import kernel

_TINY = 1e-4
_BAND = np.ones((9, 9), np.uint8)
"""Grey that is narrower than this is an outline or a thin part, and no sign of doubt."""
DARK_LEVELS = (0, 2, 8, 25, 64, 127, 230)
MASK_DOUBT = 0.03
"""A prior is a mask if its grey, the second of its cues, is less than this share of it."""
SIGMA_PER_WIDTH = 3.1
"""For a blurred outline, the blur's sigma over the quotient of `_doubt` and `_slope`."""
MOST_BLUR = 8
UNEXPLAINED = (0.15, 0.25)
"""The shares of grey that no blur explains, between which sharpening fades out."""
SMOOTH_STEPS = 3


def _mean(levels: cv2.typing.MatLike) -> float:
    return float(cv2.mean(levels)[0] / 255 + _TINY)


def _doubt(levels: UInt8Array) -> UInt8Array:
    return np.asarray(cv2.min(levels, ~levels))


def _slope(levels: UInt8Array) -> float:
    return _mean(cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, _BAND[:3, :3]))


def prior_cues(levels: UInt8Array) -> FloatArray:
    """The greyness, speckle and haze of a stretched prior."""
    grey = _doubt(levels)
    mass, doubt, slope = _mean(levels), _mean(grey), _slope(levels)
    broad = _mean(cv2.morphologyEx(grey, cv2.MORPH_OPEN, _BAND))
    speckle = _mean(cv2.absdiff(levels, cv2.medianBlur(levels, 3)))
    haze = _mean(levels * (cv2.dilate(levels, _BAND, iterations=2) < 128))
    ratios = [mass, doubt / mass, broad / doubt, haze / mass]
    ratios += [slope / doubt, slope / mass, speckle / slope]
    below = cv2.calcHist([levels], [0], None, [256], [0, 256]).cumsum() / levels.size
    return np.array([*np.log(ratios), *below[[*DARK_LEVELS]]], np.float32)


def trust(models: Perceptrons, cues: Rows) -> Rows:
    """For each row of `prior_cues`: exactly 1 for a good map, and 0 for a weak one."""
    # A plain mask lies beyond the maps that the perceptron has seen.
    is_mask = cues[:, 1:2] < np.log(MASK_DOUBT)
    return (models("trust", cues).clip(0, 1) + is_mask).clip(0, 1)


def unexplained_grey(levels: UInt8Array) -> float:
    """The share of a prior's grey that is not just the blur of its own mask."""
    doubt = _mean(_doubt(levels))
    sigma = min(SIGMA_PER_WIDTH * doubt / _slope(levels), MOST_BLUR)
    again = cv2.GaussianBlur((levels > 127) * np.uint8(255), (0, 0), sigma)
    return _mean(cv2.absdiff(levels, again)) / doubt


def sharpened(prior: FloatArray, levels: UInt8Array) -> FloatArray:
    """Without its blur, and with no pixel on the other side of a half.

    Grey that says more than blur would, such as a doubt or a thin part, is worth keeping.
    """
    strength = np.interp(unexplained_grey(levels), UNEXPLAINED, (1, 0))
    result = prior.copy()
    if strength:
        _steepen(result.reshape(-1), np.float32(strength))
    return result


@kernel
def _steepen(values: FloatArray, strength: np.float32) -> None:
    for index in range(len(values)):
        value = values[index]
        for _ in range(SMOOTH_STEPS):
            value *= value * (np.float32(3) - np.float32(2) * value)
        values[index] += strength * (value - values[index])
