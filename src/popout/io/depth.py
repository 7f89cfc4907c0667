"""From values of any numeric type to the scale that the rest of popout uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popout.arrays import UInt8Array

Span = tuple[float, float]

# Resampling leaves floats a little outside 0..1.
OVERSHOOT = 0.05
# Floats that peak between 1 and this are light values brighter than white, not levels of 255.
_BRIGHTEST_HIGHLIGHT = 16


def full_scale(values: NDArray[Any]) -> float:
    """The value of white: that of the type, or for a wide type the usual one that holds them."""
    if values.dtype.kind == "b":
        return 1
    if values.dtype.kind == "u" and values.itemsize <= 2:
        return 256**values.itemsize - 1
    high = float(values.max())
    usual = (1, 255, 65535) if values.dtype.kind == "f" else (255, 65535)
    return next((scale for scale in usual if high <= scale * (1 + OVERSHOOT)), high)


def to_bytes(values: NDArray[Any], span: Span | None = None) -> UInt8Array:
    """With `span`, by default from 0 to full scale, spread over 0..255."""
    if values.dtype == np.uint8:
        return values
    low, high = span or (0, full_scale(values))
    scaled = np.subtract(values, low, dtype=np.result_type(values.dtype, np.float32))
    scaled *= 255 / (high - low)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


def photo_spans(values: NDArray[Any]) -> tuple[Span, Span]:
    """The values of black and white in a delivered picture, and in the one that is analysed.

    The first are those that a viewer takes. Data that fills only a part of its type is analysed
    by its own range, as is data with no agreed black or white, which is also delivered so.
    """
    if values.dtype == np.uint8:
        return (0, 255), (0, 255)
    low, high, full = float(values.min()), float(values.max()), full_scale(values)
    levels: Span = (0, full)
    own = (low, high) if high > low else levels
    if values.dtype.kind == "f":
        if low < -OVERSHOOT * full:
            return own, own
        if full > 255 or (full > 1 and high <= _BRIGHTEST_HIGHLIGHT):
            levels = (min(low, 0), high)
        return levels, own if full > 1 or high < 1 / 64 else levels
    if low < 0:
        return own, own
    # Up to 14 bits in 16, or the narrow band of a thermal camera.
    narrow = values.ndim == 2 and high - low < full / 16
    return levels, own if full > 255 and (high < full / 4 or narrow) else levels
