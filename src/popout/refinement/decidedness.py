"""How decided a prior is, as a whole and at each pixel. Nothing here looks at the photo."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.kernel import kernel
from popout.refinement.perceptrons import Perceptrons, Rows

_TINY = 1e-4
_BAND = np.ones((9, 9), np.uint8)
"""Grey that is narrower than this is an outline or a thin part, and no sign of doubt."""
_FREEDOM_OF_GREY = np.interp(np.arange(256) / 255, (0.02, 0.1), (0, 1)).astype(np.float32)
_FREEDOM_OF_SLOPE = np.interp(np.arange(256) / 255, (0.15, 0.25), (1, 0)).astype(np.float32)
DARK_LEVELS = (0, 2, 8, 25, 64, 127, 230)
SURE = 0.95
SMOOTH_STEPS = 3


def _slope(levels: UInt8Array) -> UInt8Array:
    return np.asarray(cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, _BAND[:3, :3]))


def broad_grey(levels: UInt8Array) -> UInt8Array:
    """How far each pixel is from black and white, where that holds over more than a band."""
    return np.asarray(cv2.morphologyEx(cv2.min(levels, ~levels), cv2.MORPH_OPEN, _BAND))


def prior_cues(levels: UInt8Array, grey: UInt8Array) -> FloatArray:
    """The greyness, speckle and haze of a stretched prior, and nothing of where it points."""

    def mean(picture: cv2.typing.MatLike) -> float:
        return float(cv2.mean(picture)[0] / 255 + _TINY)

    mass, doubt = mean(levels), mean(cv2.min(levels, ~levels))
    slope = mean(_slope(levels))
    speckle = mean(cv2.absdiff(levels, cv2.medianBlur(levels, 3)))
    haze = mean(levels * (cv2.dilate(levels, _BAND, iterations=2) < 128))
    ratios = [mass, doubt / mass, mean(grey) / doubt, haze / mass]
    ratios += [slope / doubt, slope / mass, speckle / slope]
    below = cv2.calcHist([levels], [0], None, [256], [0, 256]).cumsum() / levels.size
    return np.array([*np.log(ratios), *below[[*DARK_LEVELS]]], np.float32)


def trust(models: Perceptrons, cues: Rows) -> Rows:
    """For each row of `prior_cues`: exactly 1 for a clean map, and 0 for a weak one."""
    return models("trust", cues).clip(0, 1)


def local_freedom(levels: UInt8Array, grey: UInt8Array) -> FloatArray:
    """How far the photo may overrule each pixel of a trusted prior: where it is grey and flat.

    Between thin parts that lie close together it is broadly grey too, but steep.
    """
    steepest = cv2.dilate(_slope(levels), _BAND)
    return np.asarray(cv2.LUT(grey, _FREEDOM_OF_GREY) * cv2.LUT(steepest, _FREEDOM_OF_SLOPE))


def sharpened(prior: FloatArray) -> FloatArray:
    """Surer of each pixel, and with none on the other side of a half.

    A map that is nowhere sure stays as it is: where to cut it is not known.
    """
    if prior.max() < SURE:
        return prior
    surer = prior.copy()
    _smooth_steps(surer.reshape(-1))
    return surer


@kernel
def _smooth_steps(values: FloatArray) -> None:
    for index in range(len(values)):
        value = values[index]
        for _ in range(SMOOTH_STEPS):
            value *= value * (np.float32(3) - np.float32(2) * value)
        values[index] = value
