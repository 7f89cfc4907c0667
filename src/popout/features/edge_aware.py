"""Smoothing that stops at a photo's edges: the domain transform (Gastal and Oliveira 2011)."""

from functools import reduce

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array

# This keeps products from becoming denormal, which is slow.
_LEAST_CARRY = 1e-6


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
        carry = np.exp(-(2**0.5) * lengths / deviation).clip(_LEAST_CARRY).astype(np.float32)
        for steps in (across, down):
            values = np.asarray(cv2.transpose(values))
            carries = np.asarray(cv2.LUT(steps, carry), np.float32)
            own = 1 - carries
            for order in (np.s_[:], np.s_[::-1]):
                values[order][1:] *= own[order]
                _accumulate(values[order], carries[order])
    return values


def _accumulate(rows: FloatArray, carries: FloatArray) -> None:
    """In place and in turn, `rows[y + 1] += carries[y] * rows[y]`, as a scan by halving."""
    if len(rows) < 2:
        return
    odd, to_odd, to_even = rows[1::2], carries[::2], carries[1::2]
    odd += to_odd * rows[:-1:2]
    over_two = to_even[: len(odd) - 1] * to_odd[1:]
    _accumulate(odd, np.maximum(over_two, _LEAST_CARRY, out=over_two))
    rows[2::2] += to_even * odd[: len(to_even)]
