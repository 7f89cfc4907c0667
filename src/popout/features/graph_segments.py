"""Graph-based segmentation (Felzenszwalb and Huttenlocher 2004)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.kernel import kernel

_NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))


def graph_segments(picture: UInt8Array, *, sigma: float, scale: float, min_size: int) -> IntArray:
    """Segments of an HxWx3 picture, numbered from 0 without gaps.

    `sigma` blurs first, `scale` is the paper's k in grey levels, and segments below `min_size`
    pixels join a neighbour. Pixels have eight neighbours.
    """
    smooth = picture.astype(np.float32)
    if sigma > 0:
        smooth = np.asarray(cv2.GaussianBlur(smooth, (0, 0), sigma, borderType=cv2.BORDER_REFLECT))
    height, width = picture.shape[:2]
    edges = _edges(smooth)
    edges.sort()
    steps = np.array([down * width + across for down, across in _NEIGHBOURS], np.int32)
    halves = edges.view(np.int32).reshape(-1, 2)
    labels = _merge(halves, halves.view(np.float32), steps, height * width, float(scale), min_size)
    return labels.reshape(height, width)


@kernel
def _edges(picture: FloatArray) -> NDArray[np.int64]:
    """Each edge as one sortable number: its weight's bits above its pixel and direction."""
    height, width = picture.shape[:2]
    edges = np.empty(4 * height * width, np.int64)
    count = 0
    for y in range(height):
        for x in range(width):
            for direction in range(4):
                row, column = y + _NEIGHBOURS[direction][0], x + _NEIGHBOURS[direction][1]
                if row < height and 0 <= column < width:
                    squared = np.float32(0)
                    for channel in range(3):
                        squared += (picture[y, x, channel] - picture[row, column, channel]) ** 2
                    bits = np.float32(np.sqrt(squared)).view(np.int32)
                    edges[count] = np.int64(bits) << 32 | (y * width + x) << 2 | direction
                    count += 1
    return edges[:count]


@kernel
def _root(parents: IntArray, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@kernel
def _merge(
    codes: IntArray, weights: FloatArray, steps: IntArray, pixels: int, scale: float, min_size: int
) -> IntArray:
    parents = np.empty(pixels, np.int32)
    sizes = np.empty(pixels, np.int32)
    limits = np.empty(pixels, np.float32)
    for pixel in range(pixels):
        parents[pixel], sizes[pixel], limits[pixel] = pixel, 1, scale
    for sweep in range(2):
        for edge in range(len(codes)):
            pixel, weight = codes[edge, 0] >> 2, weights[edge, 1]
            one, other = _root(parents, pixel), _root(parents, pixel + steps[codes[edge, 0] & 3])
            if one == other:
                continue
            if sweep == 0:
                joins = weight < min(limits[one], limits[other])
            else:
                joins = min(sizes[one], sizes[other]) < min_size
            if joins:
                one, other = min(one, other), max(one, other)
                parents[other] = one
                sizes[one] += sizes[other]
                limits[one] = weight + scale / sizes[one]
    # A parent precedes its children, so one pass numbers them all.
    count = 0
    for pixel in range(pixels):
        if parents[pixel] == pixel:
            sizes[pixel] = count
            count += 1
        else:
            sizes[pixel] = sizes[parents[pixel]]
    return sizes
