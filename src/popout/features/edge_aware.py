"""Smoothing that stops at a photo's edges: the domain transform (Gastal and Oliveira 2011)."""

from functools import reduce

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.kernel import kernel


def _steps(
    guide: UInt8Array, before: tuple[slice, slice], after: tuple[slice, slice]
) -> UInt8Array:
    return np.asarray(reduce(cv2.add, cv2.split(cv2.absdiff(guide[before], guide[after]))))


def smoothed_along(values: FloatArray, guide: UInt8Array, reach: float, edge: float) -> FloatArray:
    """`values` blurred over about `reach` pixels, with two rounds of the recursive filter.

    A step of `edge` levels, summed over the three channels of `guide`, is as far as `reach` pixels.
    """
    if min(values.shape) < 2:
        return values
    down = _steps(guide, np.s_[:-1, :], np.s_[1:, :])
    across = cv2.transpose(_steps(guide, np.s_[:, :-1], np.s_[:, 1:]))
    lengths = 1 + np.arange(256) * reach / edge
    for deviation in (reach * 2 / 5**0.5, reach / 5**0.5):
        # The floor keeps products from becoming denormal, which is slow.
        carry = np.exp(-(2**0.5) * lengths / deviation).clip(1e-6).astype(np.float32)
        for steps in (across, down):
            values = np.asarray(cv2.transpose(values))
            _sweep_columns(values, np.asarray(cv2.LUT(steps, carry)))
    return values


@kernel
def _sweep_columns(values: FloatArray, carry: FloatArray) -> None:
    for y in range(len(carry)):
        _pull(values[y + 1], values[y], carry[y])
    for y in range(len(carry) - 1, -1, -1):
        _pull(values[y], values[y + 1], carry[y])


@kernel
def _pull(row: FloatArray, towards: FloatArray, carry: FloatArray) -> None:
    for x in range(len(row)):
        row[x] += carry[x] * (towards[x] - row[x])
