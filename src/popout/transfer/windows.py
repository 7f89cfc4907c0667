"""Reading maps inside windows, and placing masks back into them.

Windows are rows of (left, top, right, bottom), with the picture's width and height as 1.
"""

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray
from popout.kernel import kernel


def extents(windows: FloatArray) -> FloatArray:
    """The width and height of each window."""
    return windows[:, 2:] - windows[:, :2]


def areas(windows: FloatArray) -> FloatArray:
    return extents(windows).prod(axis=1)


def scaled(windows: FloatArray, factor: float) -> FloatArray:
    """Grown or shrunk about their centres, and cut at the picture's frame."""
    margin = extents(windows) * np.float32((factor - 1) / 2)
    return (windows + np.hstack([-margin, margin])).clip(0, 1)


class IntegralImage:
    """Summed-area tables of HxW or HxWxC maps: any window's mean costs the same."""

    def __init__(self, maps: NDArray[np.generic]) -> None:
        self._tables = _summed(np.ascontiguousarray(np.atleast_3d(maps), np.float32))

    def means(self, windows: FloatArray, cells: int = 1) -> FloatArray:
        """Means over a grid in each window, with shape (windows, cells, cells, C).

        Parts of pixels count in proportion, and the maps are 0 outside the picture.
        """
        return _cell_means(self._tables, np.ascontiguousarray(windows, np.float32), cells)


@kernel
def _summed(maps: FloatArray) -> NDArray[np.float64]:
    height, width, channels = maps.shape
    tables = np.zeros((height + 1, width + 1, channels))
    for y in range(height):
        for x in range(width):
            for c in range(channels):
                above = tables[y, x + 1, c] - tables[y, x, c]
                tables[y + 1, x + 1, c] = tables[y + 1, x, c] + above + maps[y, x, c]
    return tables


@kernel
def _between(position: float, last: int) -> tuple[int, float]:
    """The sample before a position in 0..`last`, and how far the position lies beyond it."""
    position = min(max(position, 0.0), last)
    before = min(int(position), last - 1)
    return before, position - before


@kernel
def _cell_means(tables: NDArray[np.float64], windows: FloatArray, cells: int) -> FloatArray:
    height, width, channels = tables.shape[0] - 1, tables.shape[1] - 1, tables.shape[2]
    means = np.empty((len(windows), cells, cells, channels), np.float32)
    corners = np.empty((cells + 1, cells + 1, channels))
    for index in range(len(windows)):
        left, top = windows[index, 0] * width, windows[index, 1] * height
        across = (windows[index, 2] * width - left) / cells
        down = (windows[index, 3] * height - top) / cells
        for row in range(cells + 1):
            y, v = _between(top + row * down, height)
            for column in range(cells + 1):
                x, u = _between(left + column * across, width)
                for c in range(channels):
                    upper = (1 - u) * tables[y, x, c] + u * tables[y, x + 1, c]
                    lower = (1 - u) * tables[y + 1, x, c] + u * tables[y + 1, x + 1, c]
                    corners[row, column, c] = (1 - v) * upper + v * lower
        for row in range(cells):
            for column in range(cells):
                for c in range(channels):
                    upper = corners[row, column + 1, c] - corners[row, column, c]
                    lower = corners[row + 1, column + 1, c] - corners[row + 1, column, c]
                    means[index, row, column, c] = (lower - upper) / (across * down)
    return means


def placed_sum(masks: FloatArray, windows: FloatArray, size: tuple[int, int]) -> FloatArray:
    """The sum of square masks, each stretched over its window, at `size` (width, height)."""
    total = np.zeros(size[::-1], np.float32)
    _place(
        np.ascontiguousarray(masks, np.float32), np.ascontiguousarray(windows, np.float32), total
    )
    return total


def placed_mean(
    masks: FloatArray, windows: FloatArray, size: tuple[int, int], empty_weight: float
) -> FloatArray:
    """Each pixel's mean over the masks that cover it, which count most at their centres.

    `empty_weight` is that of one more mask, which is empty and covers the whole picture.
    """
    side = masks.shape[1]
    slope = 1 - np.abs(np.arange(side, dtype=np.float32) * 2 + 1 - side) / side
    tent = np.outer(slope, slope)
    coverage = placed_sum(np.tile(tent, (len(masks), 1, 1)), windows, size)
    return placed_sum(masks * tent, windows, size) / (coverage + np.float32(empty_weight))


@kernel
def _place(masks: FloatArray, windows: FloatArray, total: FloatArray) -> None:
    height, width = total.shape
    side = masks.shape[1]
    for index in range(len(windows)):
        left, top = windows[index, 0] * width, windows[index, 1] * height
        right, bottom = windows[index, 2] * width, windows[index, 3] * height
        for y in range(max(0, int(top + 0.5)), min(height, int(bottom + 0.5))):
            row, v = _between((y + 0.5 - top) / (bottom - top) * side - 0.5, side - 1)
            for x in range(max(0, int(left + 0.5)), min(width, int(right + 0.5))):
                column, u = _between((x + 0.5 - left) / (right - left) * side - 0.5, side - 1)
                upper = (1 - u) * masks[index, row, column] + u * masks[index, row, column + 1]
                lower = (1 - u) * masks[index, row + 1, column]
                lower += u * masks[index, row + 1, column + 1]
                total[y, x] += (1 - v) * upper + v * lower
