"""Geodesics between pixels, where a path is as good as its weakest link."""

import cv2
import numpy as np

from popout.arrays import BoolArray, UInt8Array
from popout.features.morphology import pieces_touching

_NEIGHBOURS = np.ones((3, 3), np.uint8)


def weakest_links(passable: UInt8Array, seeds: BoolArray) -> UInt8Array:
    """For each pixel, the least of `passable` on the best path to it from a seed.

    All pixels find their level by bisection at once, with one labelling for each bit.
    """
    passable = np.maximum(passable, seeds * np.uint8(255))
    reached = np.zeros_like(passable)
    for bit in (128, 64, 32, 16, 8, 4, 2, 1):
        level = reached | bit
        # A pixel beside one that got further is its own weakest link. Leaving such pixels out
        # also keeps apart the regions that try different levels.
        settled = seeds | (cv2.dilate(reached, _NEIGHBOURS) > reached)
        entries = cv2.dilate(passable * settled, _NEIGHBOURS) >= level
        high = passable >= level
        reached |= ((high & settled) | pieces_touching(high & ~settled, entries)) * np.uint8(bit)
    return reached
