"""Geodesics between pixels, where a path is as good as its weakest link."""

import cv2
import numpy as np

from popout.arrays import BoolArray, UInt8Array
from popout.kernel import kernel

_ROUND_TRIPS = 3


def weakest_links(passable: UInt8Array, seeds: BoolArray) -> UInt8Array:
    """For each pixel, the least of `passable` on the best path to it from a seed.

    By raster scans, so a path may turn from up to down only a few times.
    """
    reached = seeds * np.uint8(255)
    passable = np.maximum(passable, reached)
    for _ in range(2 * _ROUND_TRIPS):
        _sweep(reached, passable)
        reached, passable = (np.asarray(cv2.flip(one, -1), np.uint8) for one in (reached, passable))
    return reached


@kernel
def _sweep(reached: UInt8Array, passable: UInt8Array) -> None:
    height, width = reached.shape
    for y in range(height):
        above, row = reached[max(y - 1, 0)], reached[y]
        carried = row[0]
        for x in range(width):
            nearby = max(above[max(x - 1, 0)], above[x], above[min(x + 1, width - 1)])
            carried = min(max(carried, nearby, row[x]), passable[y, x])
            row[x] = carried
