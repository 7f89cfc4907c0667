"""Recognising photos with no subject: flat colour, gradients and plain texture.

Most methods mark whatever differs most, so they mark something even there.
"""

from functools import lru_cache

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import resized

_CELLS = 8
_SAMPLES = 16 * _CELLS
_UNNOTICEABLE_LEVELS = 2
# No cell of an even photo departs from the trend by more than this many times its grain.
_EVEN = 0.65
_ALL_OVER = 0.9
_SHIFTS = 24
_SIGNIFICANT = 5


def is_plain(rgb: UInt8Array, saliency: FloatArray, threshold: float) -> bool:
    """Whether the photo is the same all over, and what the map marks is no exception.

    The second test keeps a crack in asphalt or a distant bird from counting as texture.
    """
    if not _is_even(rgb):
        return False
    return not _stands_out(rgb, resized(saliency, (rgb.shape[1], rgb.shape[0])) > threshold)


@lru_cache(8)
def _parabolas(length: int) -> FloatArray:
    """An orthonormal basis of the polynomials up to degree 2."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, length), 3)).Q.astype(np.float32)


def _detail(picture: FloatArray) -> FloatArray:
    """What a smooth gradient or vignette does not explain, as 3xHxW."""
    planes = np.ascontiguousarray(picture.transpose(2, 0, 1))
    down, across = map(_parabolas, planes.shape[1:])
    return planes - down @ (down.T @ planes @ across) @ across.T


def _cell_means(picture: FloatArray) -> FloatArray:
    return np.asarray(cv2.resize(picture, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA))


def _is_even(rgb: UInt8Array) -> bool:
    samples = cv2.resize(rgb, (_SAMPLES, _SAMPLES)).astype(np.float32)
    means = _cell_means(samples)
    variances = np.sort((_cell_means(samples * samples) - means * means).max(axis=2), axis=None)
    grain = abs(variances[len(variances) // 2]) ** 0.5
    return np.abs(_detail(means)).max() <= _UNNOTICEABLE_LEVELS + _EVEN * grain


def _stands_out(rgb: UInt8Array, marked: BoolArray) -> bool:
    """Whether the marked pixels differ in colour or grain from the same shape laid elsewhere."""
    if not marked.any() or (_cell_means(marked.astype(np.float32)) > 0).mean() > _ALL_OVER:
        return False
    detail = _detail(rgb.astype(np.float32))
    traits = cv2.merge([*detail, np.abs(detail).mean(axis=0)])

    def mean_under(mask: BoolArray) -> FloatArray:
        return np.array(cv2.mean(traits, np.ascontiguousarray(mask).view(np.uint8)), np.float32)

    usual = np.array(cv2.mean(traits))
    shifts = (np.random.default_rng(0).random((_SHIFTS, 2)) * marked.shape).astype(int)
    elsewhere = np.array([mean_under(np.roll(marked, shift, (0, 1))) for shift in shifts])
    # The median, since some shifts of a large shape overlap it.
    chance = 1.5 * np.median(np.abs(elsewhere - usual), axis=0)
    difference = np.abs(mean_under(marked) - usual)
    return bool((difference > np.maximum(_SIGNIFICANT * chance, _UNNOTICEABLE_LEVELS)).any())
