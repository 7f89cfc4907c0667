"""Choosing the window of a crop."""

import numpy as np
from numpy.typing import NDArray

from popout.arrays import Floats
from popout.io.limits import Size
from popout.outputs.geometry import Box

Profile = NDArray[np.float64]

# The subject's extent leaves out this share of it at each end.
STRAY_SHARE = 0.002
# Space above the head, as a share of the subject's height.
HEADROOM = 0.01
# To keep the top, a window may lose this many times what the best window loses anyway.
PRICE_OF_TOP = 1.0


def largest_size(photo: Size, ratio: float) -> Size:
    width, height = photo
    return min(width, max(1, round(height * ratio))), min(height, max(1, round(width / ratio)))


def largest_window(weights: Floats, photo: Size, ratio: float, favour_top: bool) -> Box:
    """The largest window of an aspect ratio, where it keeps most of `weights`, a small map."""
    width, height = largest_size(photo, ratio)
    left = _start(_accumulated(weights.sum(axis=0), photo[0]), width, favour_start=False)
    top = _start(_accumulated(weights.sum(axis=1), photo[1]), height, favour_start=favour_top)
    return Box(left, top, left + width, top + height)


def tight_window(subject: Box, photo: Size, ratio: float) -> Box | None:
    """The least window of an aspect ratio around a box. None if the photo holds no such window."""
    width = max(subject.size[0], int(np.ceil(subject.size[1] * ratio)))
    height = max(subject.size[1], round(width / ratio))
    if width > photo[0] or height > photo[1]:
        return None
    left = min(max(0, (subject.left + subject.right - width) // 2), photo[0] - width)
    top = min(max(0, (subject.top + subject.bottom - height) // 2), photo[1] - height)
    return Box(left, top, left + width, top + height)


def focal_point(weights: Floats, photo: Size) -> tuple[int, int]:
    """Half of the weight lies left of it and a third above it. With none, the photo's centre."""
    if not weights.any():
        return photo[0] // 2, photo[1] // 2
    across, down = (_accumulated(weights.sum(axis=axis), photo[axis]) for axis in (0, 1))
    return int(np.searchsorted(across, 1 / 2)) - 1, int(np.searchsorted(down, 1 / 3)) - 1


def _accumulated(sums: Floats, length: int) -> Profile:
    """The share of the weight that lies before each of the `length` + 1 borders of pixels."""
    totals = np.concatenate([[0], np.cumsum(sums, dtype=np.float64)])
    borders = np.linspace(0, len(sums), length + 1)
    return np.interp(borders, np.arange(len(totals)), totals / (totals[-1] or 1))


def _start(before: Profile, window: int, *, favour_start: bool) -> int:
    kept = before[window:] - before[:-window]
    best = kept.max()
    if best == 0:
        return (len(kept) - 1) // 2
    first, last = np.searchsorted(before, (STRAY_SHARE, 1 - STRAY_SHARE))
    if last - first <= window:
        wished, allowed_loss = (first + last - 1 - window) / 2, STRAY_SHARE
    elif favour_start:
        wished, allowed_loss = first - HEADROOM * (last - first), PRICE_OF_TOP * (1 - best)
    else:
        wished, allowed_loss = (first + last - 1 - window) / 2, 0
    candidates = np.flatnonzero(kept >= best - allowed_loss - 1e-6)
    return int(candidates[np.abs(candidates - wished).argmin()])
