"""Layers, smooth noise, curves and an antialiased pen."""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from popout.arrays import FloatArray

Random: TypeAlias = np.random.Generator
Layer: TypeAlias = FloatArray
"""HxWx4 in 0..1, with premultiplied alpha."""
Points: TypeAlias = NDArray[np.float64]
Choice = TypeVar("Choice")

OVERSAMPLING = 2
SUBPIXEL_BITS = 4


def pick(random: Random, choices: Sequence[Choice]) -> Choice:
    return choices[random.integers(len(choices))]


def log_uniform(random: Random, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def scaled(picture: FloatArray, gain: FloatArray) -> FloatArray:
    """Every channel times one plane. NumPy broadcasts slowly over a short last axis."""
    return cv2.multiply(picture, cv2.merge([gain.astype(np.float32)] * picture.shape[2]))


def flat(colour: ArrayLike, shape: Sequence[int]) -> FloatArray:
    return cv2.merge([np.full(shape[:2], level, np.float32) for level in np.asarray(colour)])


def layer_of(colours: FloatArray, alpha: FloatArray) -> Layer:
    return scaled(cv2.cvtColor(colours, cv2.COLOR_RGB2RGBA), alpha)


def over(front: Layer, back: Layer) -> Layer:
    return front + scaled(back, 1 - front[..., 3])


def blurred(picture: FloatArray, sigma: float) -> FloatArray:
    if sigma < 4:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    height, width = picture.shape[:2]
    size = (max(1, int(width * 2 / sigma)), max(1, int(height * 2 / sigma)))
    small = cv2.resize(cv2.blur(picture, (int(sigma / 2),) * 2), size)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), 2), (width, height))


def noise(random: Random, shape: Sequence[int], grain: float, stretch: float = 1) -> FloatArray:
    """Smooth noise of about unit spread, with features `grain` pixels high."""
    cells = (int(shape[0] / grain) + 2, int(shape[1] / grain / stretch) + 2)
    values = random.standard_normal(cells, np.float32)
    return cv2.resize(values, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def colour(random: Random) -> FloatArray:
    """As things are painted: often white, black or grey."""
    kind = random.random()
    if kind < 0.45:
        level = pick(random, [random.uniform(0.8, 1), random.uniform(0, 0.2), random.random()])
        return (level + random.normal(0, 0.015, 3)).clip(0, 1).astype(np.float32)
    hue = random.uniform(15, 45) if kind < 0.62 else random.uniform(0, 360)
    hsv = np.array([[[hue, random.uniform(0.15, 0.95), random.uniform(0.25, 1)]]], np.float32)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]


def wander(random: Random, start: ArrayLike, heading: float, length: float, bend: float) -> Points:
    """A smooth path, which turns by about `bend` radians on its way."""
    turns = noise(random, (1, 64), random.uniform(8, 30))[0] * bend / 32
    angles = heading + turns.cumsum()
    steps = np.column_stack([np.cos(angles), np.sin(angles)]) * length / 64
    return np.asarray(start) + steps.cumsum(0) - steps[0]


def oval(centre: ArrayLike, radii: ArrayLike, squareness: float = 2, turn: float = 0) -> Points:
    """A closed superellipse."""
    angles = np.linspace(0, 2 * np.pi, 129)
    unit = np.column_stack([np.cos(angles), np.sin(angles)])
    unit /= np.linalg.norm(unit, squareness, axis=1, keepdims=True)
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return np.asarray(centre) + unit * np.asarray(radii) @ rotation


def evenly(path: Points, spacing: float) -> Points:
    along = np.r_[0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum()]
    stops = np.arange(0, along[-1] + 1e-9, spacing)
    return np.column_stack([np.interp(stops, along, axis) for axis in path.T])


def fixed_point(points: NDArray[Any]) -> NDArray[np.int32]:
    """Pixel coordinates as OpenCV takes them on an oversampled canvas."""
    return np.ascontiguousarray(points * (OVERSAMPLING << SUBPIXEL_BITS), np.int32)


class Pen:
    """Draws coverage on a square of `side` pixels. Places and widths are shares of the side."""

    def __init__(self, side: int) -> None:
        self.side = side
        self._canvas = np.zeros((side * OVERSAMPLING,) * 2, np.uint8)

    def line(self, path: ArrayLike, width: float) -> "Pen":
        thickness = max(1, round(width * self.side * OVERSAMPLING))
        points = fixed_point(np.asarray(path) * self.side)
        cv2.polylines(self._canvas, [points], False, 255, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
        return self

    def fill(self, outline: ArrayLike, ink: int = 255) -> "Pen":
        points = fixed_point(np.asarray(outline) * self.side)
        cv2.fillPoly(self._canvas, [points], ink, cv2.LINE_AA, SUBPIXEL_BITS)
        return self

    def beads(self, path: Points, radius: float) -> "Pen":
        for centre in evenly(path, 1.9 * radius):
            self.fill(oval(centre, radius)[::8])
        return self.line(path, radius / 4)

    def chain(self, path: Points, link: float) -> "Pen":
        """Links that lie flat and on edge by turns."""
        joints = evenly(path, link)
        for index, (start, step) in enumerate(zip(joints, np.diff(joints, axis=0), strict=False)):
            radii = (0.62 * link, (0.4 if index % 2 else 0.1) * link)
            self.line(oval(start, radii, turn=np.arctan2(step[1], step[0]))[::8], link / 4)
        return self

    def coverage(self) -> FloatArray:
        small = cv2.resize(self._canvas, (self.side,) * 2, interpolation=cv2.INTER_AREA)
        return small * np.float32(1 / 255)
