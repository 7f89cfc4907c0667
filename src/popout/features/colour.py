"""Colour spaces."""

import cv2
import numpy as np

from popout.arrays import Bytes, Floats

# Bytes of Lab hold L * 2.55, a + 128 and b + 128.
LIGHTNESS_SCALE = 2.55
NOTICEABLE_LAB_DISTANCE = 2.3
_LAB_ZERO = np.array([0, 128, 128], np.float32)
_LAB_SCALE = np.array([LIGHTNESS_SCALE, 1, 1], np.float32)


def lab_bytes(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))


def lab_units(lab: Bytes | Floats) -> Floats:
    """From the scale of `lab_bytes` to CIE's, on which distances mean something."""
    return (lab - _LAB_ZERO) / _LAB_SCALE


def hue_and_saturation(rgb: Bytes) -> Bytes:
    """HxWx2, each spanning a whole byte."""
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), np.uint8)[..., :2]


def grey_bytes(rgb: Bytes) -> Bytes:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))
