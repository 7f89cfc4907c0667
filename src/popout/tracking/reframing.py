"""The windows of a crop through a clip: one size for each shot, on a steady path."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from popout.arrays import UInt8Array
from popout.features.maps import resized
from popout.io.limits import Size
from popout.outputs.faces import Face, Faces
from popout.outputs.framing import Layout
from popout.outputs.geometry import Box, holds
from popout.outputs.window import WindowChoice
from popout.result import Subject
from popout.tracking.camera import Series, Zone, camera_path
from popout.tracking.tracker import Tracked

SECONDS_BETWEEN_LOOKS = 0.19
# A frame that is shown for longer gives the window no more time to move.
LONGEST_FRAME = 1.0
PROFILE_BINS = 128
# How far the window may be from a photo's window, as a share of its side, and the price beyond.
DRIFTS = ((0, 0.03), (0.15, 0.4))
PORTRAIT_DRIFTS = ((0, 0.03), (0.06, 2.0))
# How much the window's share of the subject may differ from that one's, and the price beyond.
LOSSES = ((0.003, 0.6), (0.04, 1.0), (0.15, 1.5))
PRICE_OF_HEAD, PRICE_OF_FACE = 1.0, 6.0
# What travels has its head in front. For that, the window gives up this share of the subject.
LOSS_FOR_THE_FRONT = 0.15
# In the subject's own lengths a second, over so many seconds: where travelling begins and is clear.
PACES, SECONDS_OF_PACE = (0.04, 0.1), 3

Span = tuple[int, int]


class _Look(NamedTuple):
    """What a crop needs to know of one frame."""

    time: float
    travelled: float
    """How far the subject has gone to the right so far, in widths of the frame."""
    profiles: UInt8Array
    """The subject's weight across and down, and above 0 exactly where its mask is."""
    faces: Faces

    @classmethod
    def at(cls, subject: Subject, time: float, travelled: float) -> "_Look":
        layout = subject.framer.layout()
        profiles = []
        for axis in (0, 1):
            weight, extent = (
                resized(np.array([values], np.float32), (PROFILE_BINS, 1))[0]
                for values in (layout.weights.sum(axis=axis), layout.mask.any(axis=axis))
            )
            profiles.append(np.ceil(254 * weight / (weight.max() or 1)) * (extent > 0))
        return cls(time, travelled, np.array(profiles, np.uint8), layout.faces)

    @property
    def is_empty(self) -> bool:
        return not (self.profiles.any() or self.faces.own)

    def window(self, choice: WindowChoice, frame: Size) -> Box:
        """As for a photo, whose window depends only on the sums of its rows and columns."""
        across, down = self.profiles.astype(np.float32)
        weights = np.outer(down, across)
        return choice.box(
            frame,
            lambda faced: Layout(frame, weights > 0, weights, self.faces if faced else Faces()),
        )

    def faces_in(self, window: Box) -> list[Face]:
        return [face for face in self.faces.own if holds(window, face.box)]

    def leading(self, window: Box, heading: float, length: int) -> Box:
        """Moved towards the front of a subject that it cuts. `length` is the frame's width."""
        side, across = window.size[0], self.profiles[0]
        if side >= length or not across.any():
            return window
        first, last = np.flatnonzero(across)[[0, -1]].tolist()
        if heading > 0:
            left = max(window.left, (last + 1) * length // PROFILE_BINS - side)
        else:
            left = min(window.left, first * length // PROFILE_BINS)
        for low, high in (
            _as_good(_kept(across, side, length), window.left, abs(heading) * LOSS_FOR_THE_FRONT),
            _holding([face.head for face in self.faces_in(window)], 0, window.left, side, length),
        ):
            left = min(max(left, low), high)
        return window._replace(left=left, right=left + side)


@dataclass
class _Shot:
    number: int
    times: list[float] = field(default_factory=list)
    looks: list[_Look] = field(default_factory=list)


class Reframer:
    """`add` each frame's subject in order, and then ask for the `boxes` of any crop.

    It keeps a few hundred bytes of about five frames a second, and the time of the others.
    """

    def __init__(self) -> None:
        self._shots: list[_Shot] = []
        self._frame: Size = (0, 0)
        self._time = self._clock = self._travelled = 0.0
        self._unseen: Subject | None = None

    def add(self, frame: Tracked, time: float) -> None:
        """`time` is in seconds."""
        subject, shot, step = frame
        if not self._shots or shot != self._shots[-1].number:
            self._look()
            self._shots.append(_Shot(shot))
        self._clock += min(max(time - self._time, 0), LONGEST_FRAME)
        self._travelled += step
        self._frame, self._time, self._unseen = subject.photo.size, time, subject
        self._shots[-1].times.append(self._clock)
        looks = self._shots[-1].looks
        if not looks or self._clock - looks[-1].time >= SECONDS_BETWEEN_LOOKS:
            self._look()

    def _look(self) -> None:
        if self._unseen is not None:
            self._shots[-1].looks.append(_Look.at(self._unseen, self._clock, self._travelled))
        self._unseen = None

    def boxes(self, choice: WindowChoice) -> list[Box]:
        """A window for each frame.

        All have one shape. With `tight`, `head` or `pad`, their size may change at a cut.
        """
        self._look()
        plans = []
        for shot in self._shots:
            # A face that is missed or turned away is no reason to pull back from a portrait. While
            # the subject is out of sight, the window goes to where it will be next.
            looks = (
                [look for look in shot.looks if choice.head and look.faces.own]
                or [look for look in shot.looks if not look.is_empty]
                or shot.looks[:1]
            )
            windows = [look.window(choice, self._frame) for look in looks]
            if choice.favour_top and choice.is_largest:
                windows = [
                    look.leading(window, heading, self._frame[0])
                    for look, window, heading in zip(looks, windows, _headings(looks), strict=True)
                ]
            plans.append((shot, looks, windows))
        sizes = [_ample_size(windows) for _, _, windows in plans]
        if choice.ratio is None and not choice.head and sizes:
            sizes = _of_one_shape(sizes)
        return [
            box
            for plan, size in zip(plans, sizes, strict=True)
            for box in self._followed(*plan, size, choice.head)
        ]

    def _followed(
        self, shot: _Shot, looks: Sequence[_Look], windows: Sequence[Box], size: Size, head: bool
    ) -> list[Box]:
        times, seen = np.array(shot.times), np.array([look.time for look in looks])
        starts = []
        for axis, (side, length) in enumerate(zip(size, self._frame, strict=True)):
            if side >= length:
                starts.append([(length - side) // 2] * len(times))
                continue
            zones = np.array(
                [
                    _zones(look, window, axis, side, length, head)
                    for look, window in zip(looks, windows, strict=True)
                ]
            )
            by_kind = [Zone(*zone) for zone in _without_blips(zones).transpose(1, 2, 0)]
            starts.append(camera_path(times, seen, by_kind, length - side))
        return [
            Box(left, top, left + size[0], top + size[1]) for left, top in zip(*starts, strict=True)
        ]


def _headings(looks: Sequence[_Look]) -> Series:
    """From -1 for a subject that clearly travels to the left, to 1 for the right."""
    times, travelled = np.array([(look.time, look.travelled) for look in looks]).T
    start, end = (times + np.array([[-0.5], [0.5]]) * SECONDS_OF_PACE).clip(times[0], times[-1])
    gone = np.interp(end, times, travelled) - np.interp(start, times, travelled)
    lengths = np.array([np.count_nonzero(look.profiles[0]) or 1 for look in looks]) / PROFILE_BINS
    paces = gone / lengths / np.maximum(end - start, 1)
    return np.asarray(np.sign(paces) * np.interp(np.abs(paces), PACES, (0, 1)))


def _without_blips(values: Series) -> Series:
    """The median of each look and its two neighbours, so that no single mistake counts."""
    if len(values) < 3:
        return values
    # Tukey's rule for the ends, which keeps a trend.
    before, after = 3 * values[[1, -2]] - 2 * values[[2, -3]]
    padded = np.concatenate([[before], values, [after]])
    return np.asarray(np.median([padded[:-2], values, padded[2:]], axis=0))


def _ample_size(windows: Sequence[Box]) -> Size:
    width, height = _without_blips(np.array([window.size for window in windows])).max(axis=0)
    return int(width), int(height)


def _of_one_shape(sizes: Sequence[Size]) -> list[Size]:
    """Grown to the shape of the least window that holds them all, which the frame has room for."""
    widest, tallest = np.max(sizes, axis=0).tolist()
    scales = [max(width / widest, height / tallest) for width, height in sizes]
    return [(max(1, round(widest * scale)), max(1, round(tallest * scale))) for scale in scales]


def _zones(
    look: _Look, window: Box, axis: int, side: int, length: int, head: bool
) -> list[tuple[float, float, float]]:
    """Where a window of this `side` may start, to be nearly as good as the frame's own `window`."""
    ideal = min(max((window[axis] + window[axis + 2] - side) // 2, 0), length - side)
    portrait = head and bool(look.faces.own)
    zones = [
        (ideal - drift * side, ideal + drift * side, price)
        for drift, price in (PORTRAIT_DRIFTS if portrait else DRIFTS)
    ]
    kept = _kept(look.profiles[axis], side, length)
    for loss, price in LOSSES:
        zones.append((*_as_good(kept, ideal, loss), 0 if portrait else price))
    faces = look.faces_in(window)
    for boxes, price in (
        ([face.head for face in faces], PRICE_OF_HEAD),
        ([face.box for face in faces], PRICE_OF_FACE),
    ):
        zones.append((*_holding(boxes, axis, ideal, side, length), price))
    return zones


def _holding(boxes: Sequence[Box], axis: int, start: int, side: int, length: int) -> Span:
    """How far a window can move from `start` without losing more of any box."""
    low = max((box[axis + 2] - side for box in boxes), default=0)
    high = min((box[axis] for box in boxes), default=length - side)
    return min(low, start), max(high, start)


def _as_good(kept: Series, start: int, loss: float) -> Span:
    """How far a window can move from `start` until its share of the subject differs by `loss`."""
    worse = np.flatnonzero(np.abs(kept - kept[start]) > loss)
    return (
        int(worse[worse < start].max(initial=-1)) + 1,
        int(worse[worse > start].min(initial=len(kept))) - 1,
    )


def _kept(profile: UInt8Array, side: int, length: int) -> Series:
    """The share of the subject in each window."""
    weights = resized(profile[None].astype(np.float64), (length, 1))
    before = np.concatenate([[0], np.cumsum(weights)])
    return (before[side:] - before[:-side]) / (before[-1] or 1)
