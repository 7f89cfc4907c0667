"""Turning published weights into the constants that our graphs take."""

from collections.abc import Callable

import cv2
import numpy as np

from popout.arrays import FloatArray
from popout.networks.runtime import Tensors

IMAGENET_MEAN = np.array([123.675, 116.28, 103.53], np.float32)
IMAGENET_DEVIATION = np.array([58.395, 57.12, 57.375], np.float32)
# Without VNNI, x86 adds pairs of uint8 x int8 products in 16 bits. Seven-bit weights
# cannot overflow that sum: 2 * 255 * 64 < 2 ** 15.
LARGEST_INT8_WEIGHT = 64

Published = Callable[[str], FloatArray]
"""Looks up a tensor by its name in the published file."""


def linear_tensors(name: str, weight: FloatArray, bias: FloatArray, *, int8: bool) -> Tensors:
    if not int8:
        return {f"{name}.weight": np.ascontiguousarray(weight.T), f"{name}.bias": bias}
    step = np.abs(weight).max(axis=1).clip(1e-12) / LARGEST_INT8_WEIGHT
    levels = np.ascontiguousarray(np.rint(weight / step[:, None]).astype(np.int8).T)
    return {f"{name}.levels": levels, f"{name}.step": step, f"{name}.bias": bias}


def resampling(old: int, new: int) -> FloatArray:
    """The matrix that resizes one axis of position embeddings, bicubically."""
    identity = np.eye(old, dtype=np.float32)
    return np.asarray(cv2.resize(identity, (old, new), interpolation=cv2.INTER_CUBIC))
