"""Closed-form matting (Levin, Lischinski and Weiss 2008), solved only where alpha is unknown."""

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import Bools, Bytes, Floats, Ints
from popout.kernel import kernel

Places = NDArray[np.int64]

# Two pixels are coupled if a 3x3 window holds both, so each row of the system is 5x5.
_REACH = 2
_SPAN = 2 * _REACH + 1


def solve(
    rgb: Bytes,
    alpha: Bytes,
    unknown: Bools,
    target: Floats,
    weight: Floats,
    noise: float,
    iterations: int,
) -> Floats:
    """Alpha of the unknown pixels, in row order, such that it is locally linear in colour.

    Elsewhere `alpha` holds. Each unknown pixel is also drawn to its `target`, in 0..1, by its
    `weight`. Colour differences below `noise` levels are not followed.
    """
    if min(alpha.shape) < 3:
        return target
    places = np.flatnonzero(unknown)
    windows = cv2.dilate(unknown.view(np.uint8), np.ones((3, 3), np.uint8))[1:-1, 1:-1]
    row_of = np.zeros(alpha.shape, np.int32)
    row_of.ravel()[places] = np.arange(1, len(places) + 1)
    # Row 0 takes what belongs to known pixels.
    system = np.zeros((len(places) + 1, _SPAN * _SPAN), np.float32)
    corners = np.flatnonzero(windows.view(bool))
    # Always read-only, so that the kernel is compiled once and a decoded photo needs no copy.
    colours = np.ascontiguousarray(rgb).view()
    colours.flags.writeable = False
    _add_windows(colours, corners, row_of, noise**2, np.empty((3, 9), np.float32), system)
    del row_of
    system = system[1:]
    system[:, _SPAN * _SPAN // 2] += weight

    # The margin lets every row read its 5x5 neighbours without a test.
    field = np.pad(alpha, _REACH)
    stride = field.shape[1]
    corners = places + places // alpha.shape[1] * 2 * _REACH
    start = np.divide(alpha.ravel()[places], 255, dtype=np.float32)
    residual = weight * target - _product(system, corners, stride, field.ravel()) / 255
    scratch = np.zeros(field.size, np.float32)
    return start + _conjugate_gradients(system, corners, stride, residual, scratch, iterations)


@kernel
def _add_windows(
    rgb: Bytes, corners: Places, row_of: Ints, floor: float, colours: Floats, system: Floats
) -> None:
    """Eq. 12 of the paper, for the 3x3 windows at these top left corners. `colours` is scratch."""
    columns = rgb.shape[1] - 2
    for corner in corners:
        top, left = corner // columns, corner % columns
        for channel in range(3):
            for k in range(9):
                colours[channel, k] = rgb[top + k // 3, left + k % 3, channel]
        _whiten(colours, np.float32(9 * floor))
        for i in range(9):
            row = row_of[top + i // 3, left + i % 3]
            if row:
                first, second, third = colours[0, i], colours[1, i], colours[2, i]
                origin = (_REACH - i // 3) * _SPAN + _REACH - i % 3
                for y in range(3):
                    for x in range(3):
                        j = 3 * y + x
                        system[row, np.uint64(origin + y * _SPAN + x)] -= (
                            np.float32(1 / 9)
                            + first * colours[0, j]
                            + second * colours[1, j]
                            + third * colours[2, j]
                        )
                system[row, _SPAN * _SPAN // 2] += np.float32(1)


@kernel
def _whiten(colours: Floats, ridge: np.float32) -> None:
    """Centres the rows and multiplies them by the inverse Cholesky factor of their scatter."""
    for channel in range(3):
        mean = np.float32(0)
        for k in range(9):
            mean += colours[channel, k] * np.float32(1 / 9)
        for k in range(9):
            colours[channel, k] -= mean
    rr = gg = bb = np.float64(ridge)
    rg = rb = gb = 0.0
    for k in range(9):
        r, g, b = colours[0, k], colours[1, k], colours[2, k]
        rr, gg, bb = rr + r * r, gg + g * g, bb + b * b
        rg, rb, gb = rg + r * g, rb + r * b, gb + g * b
    red = 1 / np.sqrt(rr)
    green_red, blue_red = rg * red, rb * red
    green = 1 / np.sqrt(gg - green_red**2)
    blue_green = (gb - green_red * blue_red) * green
    blue = 1 / np.sqrt(bb - blue_red**2 - blue_green**2)
    for k in range(9):
        first = colours[0, k] * red
        second = (colours[1, k] - green_red * first) * green
        third = (colours[2, k] - blue_red * first - blue_green * second) * blue
        colours[0, k], colours[1, k], colours[2, k] = first, second, third


def _product(system: Floats, corners: Places, stride: int, field: Floats | Bytes) -> Floats:
    result = np.empty(len(corners), np.float32)
    _multiply(system, corners, stride, field, result)
    return result


@kernel
def _multiply(
    system: Floats, corners: Places, stride: int, field: Floats | Bytes, result: Floats
) -> None:
    for row in range(len(corners)):
        total = np.float32(0)
        for y in range(_SPAN):
            line = corners[row] + y * stride
            for x in range(_SPAN):
                total += system[row, y * _SPAN + x] * np.float32(field[np.uint64(line + x)])
        result[row] = total


def _conjugate_gradients(
    system: Floats, corners: Places, stride: int, residual: Floats, field: Floats, iterations: int
) -> Floats:
    """The change that takes `residual` to zero, with the diagonal as preconditioner."""
    centres = corners + _REACH * stride + _REACH
    scale = 1 / system[:, _SPAN * _SPAN // 2]
    change, direction = np.zeros_like(residual), np.zeros_like(residual)
    previous = 1.0
    for _ in range(iterations):
        scaled = residual * scale
        size = float(np.einsum("i,i", residual, scaled))
        if size < 1e-10:
            break
        direction *= size / previous
        direction += scaled
        field[centres] = direction
        effect = _product(system, corners, stride, field)
        step = size / float(np.einsum("i,i", direction, effect))
        change += step * direction
        residual -= step * effect
        previous = size
    return change
