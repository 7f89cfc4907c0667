"""Morphology of masks, by discs, and distances from them."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import disc, resized
from popout.io.limits import Size

Index = tuple[int, int]
"""A row and a column."""


def dilated(mask: BoolArray, radius: int) -> BoolArray:
    return np.asarray(cv2.dilate(mask.view(np.uint8), disc(radius))).view(bool)


def eroded(mask: BoolArray, radius: int) -> BoolArray:
    """The frame's edge erodes nothing."""
    return ~dilated(~mask, radius)


def opened(mask: BoolArray, radius: int) -> BoolArray:
    """Without the parts that no disc of this radius fits into."""
    return dilated(eroded(mask, radius), radius)


def distance_to(mask: BoolArray) -> FloatArray:
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), np.float32)


def piece_at(mask: BoolArray, index: Index) -> BoolArray:
    """The connected piece that holds a pixel, or nothing."""
    if not mask[index]:
        return np.zeros_like(mask)
    filled = mask.astype(np.uint8)
    cv2.floodFill(filled, None, index[::-1], 2, flags=8)
    return filled == 2


def pieces_touching(mask: BoolArray, anchors: BoolArray) -> BoolArray:
    """The connected pieces of `mask` that hold an anchor."""
    count, labelled = cv2.connectedComponents(mask.view(np.uint8))
    labels, kept = np.asarray(labelled, np.int32), np.zeros(count, bool)
    kept[labels[anchors & mask]] = True
    return kept.take(labels)


def shrunk_with_lines(levels: UInt8Array, size: Size) -> UInt8Array:
    """Resized, but a line or a speck that averaging would lose stays just above half."""
    small = resized(levels, size)
    if levels.shape[1] <= size[0] and levels.shape[0] <= size[1]:
        return small
    solid = cv2.threshold(levels, 127, 255, cv2.THRESH_BINARY)[1]
    touched = cv2.resize(solid, size, interpolation=cv2.INTER_AREA) > 0
    lost = touched & ~dilated(small > 127, 2)
    # Grown again, so that a wire stays joined to its object.
    return np.maximum(small, (touched & dilated(lost, 2)) * np.uint8(128))
