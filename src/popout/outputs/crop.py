"""Choosing the window of a crop, and making the picture in it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from popout.arrays import Floats
from popout.io.limits import Size
from popout.io.photo import Photo, Pixels
from popout.outputs.geometry import Aspect, Box, aspect_ratio

Profile = NDArray[np.float64]

# The subject's extent leaves out this share of it at each end.
STRAY_SHARE = 0.002
# Space above the head, as a share of the subject's height.
HEADROOM = 0.01
# To keep the top, a window may lose this many times what the best window loses anyway.
PRICE_OF_TOP = 1.0
# Lanczos is as sharp from this many times the size that it makes as from the whole photo.
_OVERSAMPLING = 2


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


def cropped(
    photo: Photo, windows: Sequence[tuple[Box, Aspect | None]], size: Size | None
) -> Iterator[Image.Image]:
    """Each box of a photo; with `size`, as large as fits in that at the aspect asked for."""
    # One decoding serves the boxes that need the same scale.
    shrunk_by = lru_cache(1)(photo.pixels)
    for box, aspect in windows:
        if size is None or aspect is None:
            yield (shrunk_by(1) if len(windows) > 1 else photo).part(box).image()
        else:
            target = largest_size(size, aspect_ratio(aspect))
            spare = min(box.size[0] // target[0], box.size[1] // target[1]) // _OVERSAMPLING
            yield _resized(shrunk_by(max(1, spare)), photo.size, box, target)


def _resized(pixels: Pixels, full_size: Size, box: Box, size: Size) -> Image.Image:
    """`box` is in the photo's own pixels, of which `pixels` may be a smaller version."""
    cover = box.scaled(full_size, pixels.size)
    left, top, right, bottom = (
        side * pixels.size[index % 2] / full_size[index % 2] - cover[index % 2]
        for index, side in enumerate(box)
    )
    image = pixels.part(cover).image()
    return image.resize(size, Image.Resampling.LANCZOS, (left, top, right, bottom))
