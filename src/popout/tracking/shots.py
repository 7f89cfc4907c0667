"""Telling a cut from a flash, a fast pan or a change of light."""

from typing import Literal

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized, with_at_most
from popout.scene import Scene
from popout.tracking.motion import Flow

THUMBNAIL_PIXELS = 10_000
# Correlations of texture. Unrelated frames reach .25 along the flow, and .1 at their best shift.
SAME_ALONG_FLOW, SAME_WHEN_SHIFTED, STEADY = 0.33, 0.2, 0.6
# Hellinger distances of colours. Successive frames are within .1, and unrelated ones beyond .4.
OTHER_VIEW, OTHER_PLACE = 0.13, 0.35
# In levels of grey.
FLAT, CLEAR, BRIGHTER, DARKER = 12, 48, 40, 10
LONGEST_FLASH = 4

Change = Literal["none", "flash", "cut"]


class CutFinder:
    """Judges each frame against the last one that was no flash."""

    def __init__(self) -> None:
        self._match = 0.0
        self._flashes = 0
        self._was_clear = False

    def __call__(self, before: Scene, now: Scene, flow: Flow) -> Change:
        earlier, later, moved = (
            with_at_most(grey, THUMBNAIL_PIXELS).astype(np.float32)
            for grey in (before.grey(), now.grey(), flow.carried(before.grey()))
        )
        match = _correlation(_texture(moved), _texture(later))
        if match < STEADY and self._flashes < LONGEST_FLASH and _is_flash(earlier, later, match):
            self._flashes += 1
            return "flash"
        # Within one place, only a sudden loss of the match is a cut: in a whip pan it fades.
        least = OTHER_VIEW if self._match > STEADY else OTHER_PLACE
        self._match, self._flashes = match, 0
        # A fade ends its shot. One that was never clear may just be dark, and has no end to mark.
        is_cut = (self._was_clear and np.ptp(earlier) < FLAT <= np.ptp(later)) or (
            match < SAME_ALONG_FLOW
            and _colour_distance(before.rgb, now.rgb) > least
            and _best_shift(_texture(earlier), _texture(later)) < SAME_WHEN_SHIFTED
        )
        self._was_clear = not is_cut and bool(self._was_clear or np.ptp(earlier) > CLEAR)
        return "cut" if is_cut else "none"


def _is_flash(earlier: FloatArray, later: FloatArray, match: float) -> bool:
    """Whether the picture is suddenly blank, or is the same one but for being washed out."""
    if np.ptp(later) < FLAT:
        return bool(np.ptp(earlier) > CLEAR)
    gain = later - earlier
    return bool(
        gain.mean() > BRIGHTER
        and np.mean(gain < -DARKER) < 0.02
        and (match > SAME_ALONG_FLOW or _correlation(earlier, later) > 0.5)
    )


def _texture(grey: FloatArray) -> FloatArray:
    """Fine detail, of the same strength in any light."""
    detail = grey - cv2.GaussianBlur(grey, (0, 0), 2)
    return np.asarray(detail / np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 4) + 4))


def _unit(values: FloatArray) -> FloatArray:
    centred = values - values.mean()
    return centred / (np.linalg.norm(centred) + np.float32(1e-3))


def _correlation(first: FloatArray, second: FloatArray) -> float:
    return float(np.vdot(_unit(first), _unit(second)))


def _best_shift(first: FloatArray, second: FloatArray) -> float:
    """The correlation at the best of all shifts, which finds a pan that is too fast for flow."""
    padded = (2 * first.shape[0], 2 * first.shape[1])
    one, other = (np.fft.rfft2(_unit(values), padded) for values in (first, second))
    return float(np.fft.irfft2(one * other.conj()).max())


def _colour_distance(*pictures: UInt8Array) -> float:
    first, second = (
        cv2.calcHist([resized(rgb, (128, 128))], [0, 1, 2], None, [8] * 3, [0, 256] * 3)
        for rgb in pictures
    )
    return cv2.compareHist(first, second, cv2.HISTCMP_HELLINGER)
