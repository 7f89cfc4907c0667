"""A camera's path along one axis, after Grundmann, Kwatra and Essa (2011).

The path pays for the absolute values of its speed, acceleration and jerk. So most of them are
exactly zero, and it is made of holds, steady pans and the curves that ease between those.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from popout.kernel import kernel

Series = NDArray[np.float64]

KNOTS_PER_SECOND = 12
# Of speed, acceleration and jerk, by the second, where straying from a zone of weight 1 costs 1.
PRICES = (0.25, 0.15, 0.02)
_BANDS = len(PRICES) + 1
_ROUNDS = 80
# In pixels: each round treats smaller values as if they were this large.
_FIRST_FLOOR, _LAST_FLOOR = 10, 1e-4
# A window turns back only for more than this many pixels.
_BACKLASH = 0.9


class Zone(NamedTuple):
    """At each of some times, where the path should be and the price of each pixel outside."""

    low: Series
    high: Series
    weight: Series


def camera_path(times: Series, seen: Series, zones: Sequence[Zone], last: int) -> list[int]:
    """A position from 0 to `last` at each of `times`. `zones` hold at the times `seen`."""
    knots = np.arange(-1, (times[-1] - times[0]) * KNOTS_PER_SECOND + 2) / KNOTS_PER_SECOND
    knots += times[0]
    at_knots = [Zone(*(np.interp(knots, seen, values) for values in zone)) for zone in zones]
    # Dearer than all else, so that the path eases into the frame's edge and does not hit it.
    wall = 2 * sum(zone.weight.max() for zone in zones)
    at_knots.append(Zone(*(np.full(len(knots), value, float) for value in (0, last, wall))))
    path = _spline(_cheapest(at_knots), (times - knots[0]) * KNOTS_PER_SECOND)
    return _whole_pixels(path.clip(0, last))


def _cheapest(zones: Sequence[Zone]) -> Series:
    """Iteratively reweighted least squares. Each round is one banded solve, so linear in time."""
    # The distance from a zone is half of the distances from its ends, less a constant.
    ends = np.array([end for zone in zones for end in zone[:2]])
    prices = np.repeat([zone.weight / 2 for zone in zones], 2, axis=0)
    path, count = np.median(ends, axis=0), ends.shape[1]
    for floor in np.geomspace(_FIRST_FLOOR, _LAST_FLOOR, _ROUNDS):
        pulls = prices / np.maximum(np.abs(path - ends), floor)
        bands = np.zeros((_BANDS, count))
        bands[0] = pulls.sum(axis=0)
        for order, price in enumerate(PRICES, 1):
            stiffness = price * KNOTS_PER_SECOND**order
            stiffness /= np.maximum(np.abs(np.diff(path, order)), floor / 10**order)
            taps = np.diff(np.eye(order + 1), order)[:, 0]
            for first, second in zip(*np.triu_indices(order + 1), strict=True):
                band = bands[second - first, first : first + count - order]
                band += taps[first] * taps[second] * stiffness
        path = (pulls * ends).sum(axis=0)
        _solve_banded(bands, path)
    return path


@kernel
def _solve_banded(bands: Series, values: Series) -> None:
    """In place. `bands[k, i]` is entry (i, i + k) of a symmetric, positive definite matrix."""
    width, count = bands.shape
    for row in range(count):
        for below in range(1, min(width, count - row)):
            factor = bands[below, row] / bands[0, row]
            for band in range(below, width):
                bands[band - below, row + below] -= factor * bands[band, row]
            values[row + below] -= factor * values[row]
    for row in range(count - 1, -1, -1):
        for band in range(1, min(width, count - row)):
            values[row] -= bands[band, row] * values[row + band]
        values[row] /= bands[0, row]


def _spline(knots: Series, places: Series) -> Series:
    """The quadratic B-spline, whose speed has no steps and which never overshoots."""
    nearest = np.rint(places).astype(int).clip(1, len(knots) - 2)
    offset = places - nearest
    before, after = (0.5 - offset) ** 2 / 2, (0.5 + offset) ** 2 / 2
    middle = knots[nearest]
    return middle + before * (knots[nearest - 1] - middle) + after * (knots[nearest + 1] - middle)


def _whole_pixels(path: Series) -> list[int]:
    """Rounded, but a path that rests between two pixels stays on one."""
    pixels, held, moved = [], round(path[0]), False
    for position in path.tolist():
        step = round(position) - held if moved or abs(position - held) > _BACKLASH else 0
        held, moved = held + step, step != 0
        pixels.append(held)
    return pixels
