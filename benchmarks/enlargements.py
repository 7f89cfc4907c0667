"""Large test photos, made from smaller ones."""

import cv2
import numpy as np

from popout.arrays import UInt8Array

GRAIN_LEVELS = 3


def enlarged(rgb: UInt8Array, megapixels: float, random: np.random.Generator) -> UInt8Array:
    """With grain, or it would be easier to compress than a real photo."""
    scale = (megapixels * 1e6 / (rgb.shape[0] * rgb.shape[1])) ** 0.5
    large = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    grain = random.standard_normal(large.shape[:2], np.float32) * GRAIN_LEVELS
    return cv2.add(large, cv2.merge([np.rint(grain).astype(np.int8)] * 3), dtype=cv2.CV_8U)
