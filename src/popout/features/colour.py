"""Colour spaces."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array

# Bytes of Lab hold L * 2.55, a + 128 and b + 128.
LIGHTNESS_SCALE = 2.55
NOTICEABLE_LAB_DISTANCE = 2.3
_LAB_ZERO = np.array([0, 128, 128], np.float32)
_LAB_SCALE = np.array([LIGHTNESS_SCALE, 1, 1], np.float32)
_DARK = 0.1


def lab_bytes(rgb: UInt8Array) -> UInt8Array:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))


def lab_units(lab: UInt8Array | FloatArray) -> FloatArray:
    """From the scale of `lab_bytes` to CIE's, on which distances mean something."""
    return (lab - _LAB_ZERO) / _LAB_SCALE


def hue_and_saturation(rgb: UInt8Array) -> UInt8Array:
    """HxWx2, each spanning a whole byte."""
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL), np.uint8)[..., :2]


def grey_bytes(rgb: UInt8Array) -> UInt8Array:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY))


def intensity_and_opponents(rgb: UInt8Array) -> FloatArray:
    """HxWx3: intensity in 0..1, red against green, and blue against yellow.

    These are the channels of Itti, Koch and Niebur (1998). Hue is divided by intensity, and is 0
    where the picture is too dark to show any.
    """
    planes = np.ascontiguousarray(rgb.transpose(2, 0, 1)) / np.float32(255)
    intensity = planes.mean(axis=0)
    lit = intensity > _DARK * intensity.max()
    r, g, b = np.divide(planes, intensity, out=np.zeros_like(planes), where=lit)
    tuned = [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b]
    red, green, blue, yellow = np.maximum(tuned, 0, dtype=np.float32)
    return np.dstack([intensity, red - green, blue - yellow])
