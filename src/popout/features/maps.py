"""Resizing and scaling of pictures and maps."""

from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import Floats

Picture = TypeVar("Picture", bound=NDArray[Any])


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """At (width, height): bilinear, or averaged where bilinear would skip pixels."""
    height, width = picture.shape[:2]
    if (width, height) == size:
        return picture
    skips = width > 1.5 * size[0] or height > 1.5 * size[1]
    result: Any = cv2.resize(
        picture, size, interpolation=cv2.INTER_AREA if skips else cv2.INTER_LINEAR
    )
    return result


def stretched(values: NDArray[Any], least_range: float = 1e-6) -> Floats:
    """Scaled to span 0..1. Values that span less than `least_range` are flat and become 0."""
    low, spread = values.min(), np.ptp(values)
    if spread < least_range:
        return np.zeros(values.shape, np.float32)
    return ((values - low) / spread).astype(np.float32, copy=False)
