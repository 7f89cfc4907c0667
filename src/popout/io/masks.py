"""Masks and saliency maps from files or arrays."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import Bools, Floats
from popout.errors import InputError
from popout.io.decode import Source, decode, name_of
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.depth import OVERSHOOT, full_scale
from popout.io.limits import Size

_ASPECT_TOLERANCE = 0.02
_LEAST_COLOURFULNESS = 0.125
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def read_map(
    source: Source, size: Size | None = None, max_megapixels: float = MAX_MEGAPIXELS
) -> Floats:
    """A map in 0..1, not stretched. With `size` (width, height), resized to it."""
    return _fitted(_strength(_channels(source, max_megapixels)), size, source)


def read_mask(source: Source, size: Size | None = None) -> Bools:
    """A mask. With `size` (width, height), resized to it.

    Of just two values the brighter is foreground; of more, those above half of full scale.
    """
    channels = _channels(source)
    brightness = channels if channels.ndim == 2 else channels @ _LUMA
    low, high = brightness.min(), brightness.max()
    if low < high and ((brightness == low) | (brightness == high)).all():
        mask = brightness == high
    else:
        mask = _strength(channels) > 0.5
    if size is None or mask.shape[::-1] == size:
        return mask
    return _fitted(mask.astype(np.float32), size, source) > 0.5


def _channels(source: Source, max_megapixels: float = MAX_MEGAPIXELS) -> NDArray[Any]:
    """The alpha of a cut-out, or else the grey or colour values."""
    raster = decode(source, max_megapixels)
    alpha, values = raster.alpha, raster.values
    if alpha is not None and (alpha.min() < alpha.max() or not alpha.any()):
        values = alpha
    if values.ndim == 3 and (values[..., 1:] == values[..., :1]).all():
        values = values[..., 0]
    if values.dtype.kind in "if" and values.min() < -OVERSHOOT:
        raise InputError(f"{name_of(source)}: a map cannot be negative; scale it to 0..1")
    return values


def _strength(channels: NDArray[Any]) -> Floats:
    zeros_and_ones = channels.dtype.kind != "f" and channels.max() <= 1
    values = channels.astype(np.float32, order="C")
    values /= 1 if zeros_and_ones else full_scale(channels)
    if values.ndim == 3:
        coloured = np.ptp(values, axis=2).max() > _LEAST_COLOURFULNESS
        values = values.max(axis=2)
        if coloured:  # The paint is full scale, however dark it is.
            values /= np.median(values[values > values.max() / 2])
    return values.clip(0, 1, out=values)


def _fitted(values: Floats, size: Size | None, source: Source) -> Floats:
    height, width = values.shape
    if size is None or size == (width, height):
        return values
    # Each side of either size may have been rounded to whole pixels.
    slack = max(width, height) + max(size) + _ASPECT_TOLERANCE * width * size[1]
    if abs(width * size[1] - height * size[0]) > slack:
        raise InputError(
            f"{name_of(source)}: {width}x{height} has the aspect ratio {width / height:.2f}, "
            f"but its partner has {size[0] / size[1]:.2f}"
        )
    interpolation = cv2.INTER_AREA if width > size[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(values, size, interpolation=interpolation)).clip(0, 1)
