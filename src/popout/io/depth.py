"""From values of any numeric type to the scale that the rest of popout uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from popout.arrays import Bytes

# Resampling leaves floats a little outside 0..1.
OVERSHOOT = 0.05


def full_scale(values: NDArray[Any]) -> float:
    """The value of white: that of the type, or for a wide type the usual one that holds them."""
    if values.dtype.kind == "b":
        return 1
    if values.dtype.kind == "u" and values.itemsize <= 2:
        return 256**values.itemsize - 1
    high = float(values.max())
    usual = (1, 255, 65535) if values.dtype.kind == "f" else (255, 65535)
    return next((scale for scale in usual if high <= scale * (1 + OVERSHOOT)), high)


def to_bytes(values: NDArray[Any], span: tuple[float, float] | None = None) -> Bytes:
    """With `span`, by default from 0 to full scale, spread over 0..255."""
    if values.dtype == np.uint8:
        return values
    low, high = span or (0, full_scale(values))
    scaled = np.subtract(values, low, dtype=np.result_type(values.dtype, np.float32))
    scaled *= 255 / (high - low)
    return np.rint(scaled.clip(0, 255, out=scaled), out=scaled).astype(np.uint8)


def photo_bytes(values: NDArray[Any]) -> Bytes:
    """Eight bits of a photo. Data that fills only a part of its type is spread by its own range."""
    if values.dtype == np.uint8:
        return values
    low, high, full = float(values.min()), float(values.max()), full_scale(values)
    if values.dtype.kind == "f":
        own_range = low < -OVERSHOOT or full > 1 or high < 1 / 64
    else:
        # Up to 14 bits in 16, or the narrow band of a thermal camera.
        narrow = values.ndim == 2 and high - low < full / 16
        own_range = low < 0 or (full > 255 and (high < full / 4 or narrow))
    return to_bytes(values, (low, high) if own_range and high > low else None)
