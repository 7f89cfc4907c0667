"""SLIC superpixels (Achanta et al. 2012)."""

import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.colour import LIGHTNESS_SCALE
from popout.kernel import kernel

ITERATIONS = 4
SMALLEST_SHARE = 0.25
_LANES = 16


def slic(lab: UInt8Array, spacing: float, compactness: float) -> IntArray:
    """Connected regions about `spacing` pixels across, numbered from 0 without gaps.

    `lab` is HxWx3 as from `lab_bytes`. `compactness` is the Lab distance that weighs as much as
    one spacing. Four iterations replace the paper's ten; later ones move few pixels.
    """
    height, width = lab.shape[:2]
    rows, columns = (max(1, round(side / spacing)) for side in (height, width))
    cell_height, cell_width = height / rows, width / columns
    # Rows are padded so that every window can be a whole number of vector lanes wide.
    planes = np.zeros((3, height, width + _LANES), np.float32)
    planes[:, :, :width] = lab.transpose(2, 0, 1)
    planes[0] *= 1 / LIGHTNESS_SCALE
    y, x = ((np.indices((rows, columns)).reshape(2, -1).T + 0.5) * (cell_height, cell_width)).T
    seeds = [*planes[:, y.astype(int), x.astype(int)], y - 0.5, x - 0.5]
    centres = np.ascontiguousarray(np.transpose(seeds), np.float32)

    nearest = np.zeros(planes.shape[1:], np.int32)
    distances = np.empty(nearest.shape, np.float32)
    spatial_weight = np.float32((compactness / spacing) ** 2)
    for iteration in range(ITERATIONS):
        if iteration:
            totals = np.zeros((len(centres), 6), np.float32)
            _sum_members(planes, nearest, totals)
            np.divide(totals[:, :5], totals[:, 5:], out=centres, where=totals[:, 5:] > 0)
        distances.fill(np.inf)
        _assign(planes, centres, cell_height, cell_width, spatial_weight, distances, nearest)
    labels = np.empty((height, width), np.int32)
    smallest = int(SMALLEST_SHARE * cell_height * cell_width)
    _connect(nearest, smallest, np.empty((4, labels.size), np.int32), labels)
    return labels


@kernel
def _assign(
    planes: FloatArray,
    centres: FloatArray,
    reach_y: float,
    reach_x: float,
    spatial_weight: np.float32,
    distances: FloatArray,
    nearest: IntArray,
) -> None:
    height, width = nearest.shape[0], nearest.shape[1] - _LANES
    for index in range(len(centres)):
        centre = centres[index]
        lightness, green_red, blue_yellow = centre[0], centre[1], centre[2]
        left = max(0, int(centre[4] - reach_x + 1))
        right = min(width, int(centre[4] + reach_x + 1))
        # Unsigned indices spare the test for negative ones, which would stop vectorisation.
        span = np.uint64((right - left + _LANES - 1) // _LANES * _LANES)
        first = np.uint64(left)
        offset = np.float32(left) - centre[4]
        for y in range(
            max(0, int(centre[3] - reach_y + 1)), min(height, int(centre[3] + reach_y + 1))
        ):
            vertical = (np.float32(y) - centre[3]) ** 2
            for step in range(span):
                x = first + step
                distance = (
                    (planes[0, y, x] - lightness) ** 2
                    + (planes[1, y, x] - green_red) ** 2
                    + (planes[2, y, x] - blue_yellow) ** 2
                    + spatial_weight * (vertical + (np.float32(np.int32(step)) + offset) ** 2)
                )
                closer = distance < distances[y, x]
                nearest[y, x] = np.int32(index) if closer else nearest[y, x]
                distances[y, x] = distance if closer else distances[y, x]


@kernel
def _sum_members(planes: FloatArray, nearest: IntArray, totals: FloatArray) -> None:
    """Sums of colour, position and count over a chequerboard, which is sample enough."""
    for y in range(nearest.shape[0]):
        for x in range(y & 1, nearest.shape[1] - _LANES, 2):
            index = np.uint32(nearest[y, x])
            for channel in range(3):
                totals[index, channel] += planes[channel, y, x]
            totals[index, 3] += np.float32(y)
            totals[index, 4] += np.float32(x)
            totals[index, 5] += np.float32(1)


@kernel
def _root(parents: IntArray, run: int | np.int64) -> int | np.int64:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def _connect(nearest: IntArray, smallest: int, scratch: IntArray, labels: IntArray) -> None:
    """Gives each connected piece a label, or a neighbour's if it is smaller than `smallest`."""
    height, width = labels.shape
    # Pieces are unions of horizontal runs. The root of a piece is its first run.
    parents, sizes, touching, final = scratch[0], scratch[1], scratch[2], scratch[3]
    runs = np.int64(0)  # A literal 0 would compile `_root` once more.
    for y in range(height):
        start = 0
        while start < width:
            parents[runs] = runs
            touching[runs] = runs - 1 if start else (labels[y - 1, 0] if y else -1)
            x, joined = start, np.int64(-1)
            while x < width and nearest[y, x] == nearest[y, start]:
                labels[y, x] = runs
                if y and nearest[y - 1, x] == nearest[y, x] and labels[y - 1, x] != joined:
                    joined = labels[y - 1, x]
                    one, other = _root(parents, joined), _root(parents, runs)
                    parents[max(one, other)] = min(one, other)
                x += 1
            sizes[runs] = x - start
            runs += 1
            start = x
    for run in range(runs):
        parents[run] = parents[parents[run]]
        if parents[run] != run:
            sizes[parents[run]] += sizes[run]
    count = 0
    for run in range(runs):
        if parents[run] != run:
            final[run] = final[parents[run]]
        elif sizes[run] < smallest and run:
            final[run] = final[touching[run]]
        else:
            final[run] = count
            count += 1
    for y in range(height):
        for x in range(width):
            labels[y, x] = final[np.uint32(labels[y, x])]
