"""Colour spaces."""

import cv2
import numpy as np

from popout.arrays import Bytes

# Bytes of Lab hold L * 2.55, a + 128 and b + 128.
LIGHTNESS_SCALE = 2.55


def lab_bytes(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))


def grey_bytes(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
