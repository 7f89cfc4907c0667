"""Resizing and scaling of pictures and maps."""

from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.features.odds import gaussian

Picture = TypeVar("Picture", bound=NDArray[Any])


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """At (width, height): bilinear, or averaged where bilinear would skip pixels."""
    height, width = picture.shape[:2]
    if (width, height) == size:
        return picture
    result: Any
    if width <= 1.5 * size[0] and height <= 1.5 * size[1]:
        result = cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)
        return result
    # OpenCV averages only if neither side grows.
    shrunk = (min(width, size[0]), min(height, size[1]))
    result = cv2.resize(picture, shrunk, interpolation=cv2.INTER_AREA)
    if result.dtype.kind == "f":
        # Its weights can sum to a little over 1, which would take a map out of 0..1.
        result.clip(picture.min(), picture.max(), out=result)
    return resized(result, size)


def with_long_side(picture: Picture, side: float) -> Picture:
    """Resized in proportion, so that the longer side has this many pixels."""
    scale = side / max(picture.shape[:2])
    height, width = (max(1, round(length * scale)) for length in picture.shape[:2])
    return resized(picture, (width, height))


def with_at_most(picture: Picture, pixels: float, enlargement: float = 1) -> Picture:
    """Enlarged in proportion by `enlargement`, or as nearly so as this many pixels allow."""
    height, width = picture.shape[:2]
    scale = min(enlargement, (pixels / (height * width)) ** 0.5)
    return resized(picture, (max(1, round(width * scale)), max(1, round(height * scale))))


def disc(radius: int) -> UInt8Array:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2), np.uint8)


def from_levels(levels: UInt8Array) -> FloatArray:
    """From 0..255 to 0..1."""
    return np.divide(levels, 255, dtype=np.float32)


def stretched(values: NDArray[Any], least_range: float = 1e-6) -> FloatArray:
    """Scaled to span 0..1. Values that span less than `least_range` are flat and become 0."""
    low, spread = values.min(), np.ptp(values)
    if spread < least_range:
        return np.zeros(values.shape, np.float32)
    return ((values - low) / spread).astype(np.float32, copy=False)


def centre_gaussian(shape: tuple[int, ...], spread: float) -> FloatArray:
    """A map of this (height, width), 1 in the middle. `spread` is a share of each side."""
    down, across = (((np.arange(side) + 0.5) / side - 0.5).astype(np.float32) for side in shape)
    return np.outer(gaussian(down**2, spread), gaussian(across**2, spread))


def dot(first: FloatArray, second: FloatArray) -> FloatArray:
    """Of vectors whose components lie along the first axis."""
    return np.einsum("i...,i...->...", first, second)


def magnitude(first: NDArray[Any], second: NDArray[Any]) -> FloatArray:
    # Not cv2.magnitude, whose last bit depends on where in memory an array lies.
    return np.sqrt(first**2 + second**2)
