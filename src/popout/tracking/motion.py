"""Optical flow between two frames, and what moves against the background."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import Picture, magnitude, resized
from popout.io.limits import Size
from popout.io.photo import WORKING_PIXELS
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.scene import Scene

# DIS fails on a picture with a shorter side.
_LEAST_SIDE = 64
# A pixel whose colour is this many levels from its source's is believed 1/e as much.
_MISMATCH = 12
_SAMPLE_STEP = 8
# Speeds are in pixels a frame, of a frame of the working size.
_NOISE = 0.2
_LEAST_PAN, _CLEAR_PAN = 0.3, 1.0
# The share of each running mean that comes from the latest frame.
_SPEED_RATE, _PAN_RATE = 0.3, 0.15
# The subject moves clearly if it is this many times as fast as the background's own stir.
_CLEARLY = 8
# The subject's speed is that of this percentile of it, with no trust in motion and with all.
_PERCENTILES = (70, 92)
_MOST_LOG_RATIO = 1.5


def _places(box: Box) -> FloatArray:
    places = np.empty((*box.size[::-1], 2), np.float32)
    places[..., 0] = np.arange(box.left, box.right)
    places[..., 1] = np.arange(box.top, box.bottom)[:, None]
    return places


def sampled(picture: Picture, sources: FloatArray) -> Picture:
    """The values at each (x, y), with the border continued outwards."""
    return cv2.remap(picture, sources, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[return-value]


def mismatch(before: UInt8Array, sources: FloatArray, now: UInt8Array, side: int) -> UInt8Array:
    """How many levels each pixel's colour is from its source's, over a square of this side."""
    difference = cv2.absdiff(sampled(before, sources), now)
    return np.asarray(cv2.blur(cv2.transform(difference, np.full((1, 3), 1 / 3)), (side, side)))


class Flow:
    """Where each pixel of a picture was in the one before."""

    def __init__(self, before: UInt8Array, now: UInt8Array, offsets: FloatArray) -> None:
        self._before, self._now, self.offsets = before, now, offsets
        self._whole = Box(0, 0, *offsets.shape[1::-1])
        self.sources = _places(self._whole) + offsets

    @classmethod
    def between(cls, before: Scene, now: Scene, rough: bool) -> "Flow":
        """By DIS (Kroeger et al. 2016)."""
        size = (max(now.size[0], _LEAST_SIDE), max(now.size[1], _LEAST_SIDE))
        search = cv2.DISOpticalFlow.create(
            cv2.DISOPTICAL_FLOW_PRESET_FAST if rough else cv2.DISOPTICAL_FLOW_PRESET_MEDIUM
        )
        offsets = search.calc(resized(now.grey(), size), resized(before.grey(), size), None)  # type: ignore[call-overload]
        if size != now.size:
            offsets = resized(offsets, now.size) * np.divide(now.size, size, dtype=np.float32)
        return cls(before.rgb, now.rgb, offsets)

    def reversed(self) -> "Flow":
        """By two steps towards the fixed point, in a tenth of the time of another search."""
        roughly = self.sources - 2 * self.offsets
        return Flow(self._now, self._before, -sampled(self.offsets, roughly))

    def carried(self, earlier: Picture) -> Picture:
        return sampled(earlier, self.sources)

    def sources_in(self, box: Box, size: Size) -> FloatArray:
        """Where each pixel of a box was, if the pictures had this size."""
        if size == self._whole.size:
            return self.sources[box.window]
        part = Grid.whole(size).taken(self.offsets, Box(0, 0, *size), box)
        scaled = cv2.transform(part, np.diag(np.divide(size, self._whole.size)))
        return _places(box) + np.asarray(scaled, np.float32)

    def step_of(self, subject: BoolArray) -> float:
        """About how far it has gone to the right against all else, in widths of the picture."""
        samples = np.s_[::_SAMPLE_STEP, ::_SAMPLE_STEP]
        across, inside = self.offsets[samples][..., 0], subject[samples]
        if inside.all() or not inside.any():
            return 0
        return float(np.median(across[~inside]) - np.median(across[inside])) / self._whole.right

    def reliability(self, box: Box | None = None) -> FloatArray:
        """From 0 to 1. It is low where something has just come into view."""
        window = (box or self._whole).window
        levels = mismatch(self._before, self.sources[window], self._now[window], 5)
        return np.exp(levels * np.float32(-1 / _MISMATCH))


def _camera_flow(offsets: FloatArray, background: BoolArray) -> FloatArray:
    """The quadratic field that most of the background follows, on a coarse grid."""
    height, width = background.shape
    size = (-(-width // _SAMPLE_STEP), -(-height // _SAMPLE_STEP))
    samples = np.asarray(cv2.resize(offsets, size)).reshape(-1, 2)
    belongs = cv2.resize(background.view(np.uint8), size).ravel() + 0.01
    x, y = (_places(Box(0, 0, *size)).reshape(-1, 2) / size - 0.5).T
    terms = np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])
    weights = belongs
    for power in (1, 1, 1, 1.5, 1.5, 1.5):
        weighted = terms.T * weights
        fitted = terms @ np.linalg.solve(weighted @ terms + 1e-6 * np.eye(6), weighted @ samples)
        weights = belongs / (magnitude(*(fitted - samples).T) + 0.1) ** power
    return fitted.astype(np.float32).reshape(size[1], size[0], 2)


class Movement:
    """How fast each pixel has lately moved against the background, and how the camera has."""

    def __init__(self) -> None:
        self._speeds: FloatArray | None = None
        self._pan = np.zeros(2)

    def carry(self, flow: Flow) -> None:
        if self._speeds is not None:
            self._speeds = flow.carried(self._speeds)

    @property
    def panning(self) -> float:
        """From 0 to 1. A shaking hand goes nowhere, and so does not count."""
        return float(np.interp(np.hypot(*self._pan), (_LEAST_PAN, _CLEAR_PAN), (0, 1)))

    def log_ratio(self, flow: Flow, subject: BoolArray, trust: float) -> FloatArray:
        """Above 0 for what moves as the subject does, and below for what stays with the background.

        It is 0 everywhere unless much of the subject clearly moves. With more `trust`, from 0 to 1,
        a smaller part will do.
        """
        unit = np.float32((subject.size / WORKING_PIXELS) ** 0.5)
        camera = _camera_flow(flow.offsets, ~subject)
        own = flow.offsets - resized(camera, subject.shape[::-1])
        speeds, pan = (
            magnitude(own[..., 0] / unit, own[..., 1] / unit),
            camera.mean(axis=(0, 1)) / unit,
        )
        speeds += _NOISE
        if self._speeds is None:
            self._pan = pan / 2
        else:
            # A geometric mean, or the ground that a fast subject has just left would seem to move.
            speeds = self._speeds * (speeds / self._speeds) ** _SPEED_RATE
        self._speeds = speeds
        self._pan += _PAN_RATE * (pan - self._pan)
        samples, inside = speeds[::3, ::3], subject[::3, ::3]
        if inside.all() or not inside.any():
            return np.zeros_like(speeds)
        stir = float(np.median(samples[~inside]))
        percentile = np.interp(trust, (0, 1), _PERCENTILES)
        speed = max(float(np.percentile(samples[inside], percentile)), stir)
        clarity = min(float(np.log(speed / stir) / np.log(_CLEARLY)), 1)
        between = (2 * stir * speed) ** 0.5
        ratio = np.log((speeds + stir / 2) / between)
        return clarity * ratio.clip(-_MOST_LOG_RATIO, _MOST_LOG_RATIO)
