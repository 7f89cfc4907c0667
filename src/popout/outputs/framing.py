"""Choosing the window of a crop: faces first, then heads, then as much of the subject as fits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from popout.arrays import BoolArray, FloatArray
from popout.io.limits import Size
from popout.outputs.faces import Face, Faces
from popout.outputs.geometry import Box, Margin, bounds, holds, largest_size

Profile = NDArray[np.float64]
"""The share of something that lies before each border of pixels along an axis."""

# The subject's extent leaves out this share of it at each end.
STRAY_SHARE = 0.002
# With no face: space above the subject, as a share of its height.
HEADROOM = 0.01
# To keep the top, a window may lose this many times what the best window loses anyway.
PRICE_OF_TOP = 1.0
# Space above a head, as a share of the window.
ROOM_ABOVE = 0.05
# A face's box may be wrong by this share of its size.
FACE_SLACK = 0.12
# Where the eyes are, from the top of a face.
EYE_LINE = 0.42
# Head and shoulders, in heights of the face: above the head, below it and to each side.
PORTRAIT_ABOVE, PORTRAIT_BELOW, PORTRAIT_BESIDE = 0.2, 0.65, 0.4
# A portrait takes in those who are at least this prominent beside the first.
PORTRAIT_COMPANY = 0.6
PADDED_MARGIN = "3%"


class Loss(NamedTuple):
    """What a window leaves out, as `Subject.loss` tells it.

    Attributes
    ----------
    share : float
        Of the subject's area, from 0 to 1.
    faces : list of Box
        Those of `Subject.faces` that are not whole in it.

    Examples
    --------
    >>> import popout
    >>> popout.detect("examples/astronaut.jpg").loss(popout.Box(0, 0, 512, 512))
    Loss(share=0.0, faces=[])
    """

    share: float
    faces: list[Box]


@dataclass(frozen=True)
class Layout:
    """Where things are in a photo of size `photo`. `mask` and `weights` are small maps."""

    photo: Size
    mask: BoolArray
    weights: FloatArray
    faces: Faces

    def largest_window(self, ratio: float, favour_top: bool) -> Box:
        profiles = [_accumulated(self.weights.sum(axis=axis), self.photo[axis]) for axis in (0, 1)]
        return _placed(largest_size(self.photo, ratio), profiles, self.faces, favour_top)

    def frame(self) -> Box | None:
        """The least box around the subject and its faces."""
        boxes = [face.box for face in self.faces.own]
        if self.mask.any():
            boxes.append(bounds(self.mask).scaled(self._mask_size, self.photo))
        return _around(boxes) if boxes else None

    def tight_window(self, ratio: float | None, margin: Margin) -> Box | None:
        """The least window around the frame. None if the photo holds no such window."""
        frame = self.frame()
        if frame is None or ratio is None:
            return frame and frame.grown(margin, self.photo)
        frame = frame.grown(margin, self.photo)
        size = _least_size(frame, ratio)
        if not self._has_room(size):
            return None
        return _placed(size, self._profiles(frame), Faces((), self.faces.bystanders), False)

    def portrayed(self) -> list[Face]:
        own = self.faces.own
        return [face for face in own if face.prominence >= PORTRAIT_COMPANY * own[0].prominence]

    def portrait_window(self, ratio: float) -> Box | None:
        """Head and shoulders, as far as the photo reaches. None if there is no face."""
        faces = self.portrayed()
        if not faces:
            return None
        heads, unit = _around(face.head for face in faces), faces[0].box.size[1]
        beside, above, below = (
            round(share * unit) for share in (PORTRAIT_BESIDE, PORTRAIT_ABOVE, PORTRAIT_BELOW)
        )
        frame = Box(
            heads.left - beside, heads.top - above, heads.right + beside, heads.bottom + below
        )
        size = _least_size(frame, ratio)
        if not self._has_room(size):
            size = largest_size(self.photo, ratio)
        # Most of any height to spare goes to the body.
        frame = frame._replace(bottom=frame.bottom + max(0, size[1] - frame.size[1]) * 2 // 3)
        others = [face.box for face in self.faces.own if face not in faces]
        company = Faces(tuple(faces), (*others, *self.faces.bystanders))
        return _placed(size, self._profiles(frame), company, True)

    def padded_window(self, frame: Box, ratio: float, margin: Margin) -> Box:
        """The least window around a frame, with the photo in its middle where it is larger."""
        frame = frame.grown(margin, self.photo)
        width, height = size = _least_size(frame, ratio)
        left, top = (
            (length - side) // 2
            if side > length
            else min(max(0, (frame[axis] + frame[axis + 2] - side) // 2), length - side)
            for axis, (side, length) in enumerate(zip(size, self.photo, strict=True))
        )
        return Box(left, top, left + width, top + height)

    def window(
        self, ratio: float | None, margin: Margin | None, *, favour_top: bool, head: bool, pad: bool
    ) -> Box:
        """A margin makes it tight. With `pad` it leaves the photo rather than lose a part."""
        shape = ratio or (1 if head else self.photo[0] / self.photo[1])
        if head and (portrait := self.portrait_window(shape)):
            heads = _around(face.head for face in self.portrayed())
            cut = pad and not holds(portrait, heads)
            return self.padded_window(heads, shape, PADDED_MARGIN) if cut else portrait
        if margin is not None and (tight := self.tight_window(ratio, margin)):
            return tight
        largest = self.largest_window(shape, favour_top)
        frame = self.frame() if pad else None
        if frame is None or (margin is None and holds(largest, frame)):
            return largest
        if margin is None and np.less_equal(frame.size, largest.size).all():
            # It fits after all, with less room than was wished for.
            return _placed(largest.size, self._profiles(frame), Faces(), False)
        return self.padded_window(frame, shape, PADDED_MARGIN if margin is None else margin)

    def loss(self, window: Box) -> Loss:
        left, top, right, bottom = (
            max(0, side) for side in window.scaled(self.photo, self._mask_size)
        )
        area = int(np.count_nonzero(self.mask))
        lost = area - np.count_nonzero(self.mask[top:bottom, left:right])
        faces = [box for box in self.faces.boxes() if not holds(window, box)]
        return Loss(float(lost / max(area, 1)), faces)

    @property
    def _mask_size(self) -> Size:
        return self.mask.shape[1], self.mask.shape[0]

    def _has_room(self, size: Size) -> bool:
        return size[0] <= self.photo[0] and size[1] <= self.photo[1]

    def _profiles(self, frame: Box) -> list[Profile]:
        """Of the part of a frame that lies in the photo."""
        frame = frame.grown(0, self.photo)
        return [
            np.interp(np.arange(length + 1), (frame[axis], frame[axis + 2]), (0, 1))
            for axis, length in enumerate(self.photo)
        ]


def focal_point(weights: FloatArray, photo: Size) -> tuple[int, int]:
    """Half of the weight lies left of it and a third above it. With none, the photo's centre."""
    if not weights.any():
        return photo[0] // 2, photo[1] // 2
    across, down = (_accumulated(weights.sum(axis=axis), photo[axis]) for axis in (0, 1))
    return int(np.searchsorted(across, 1 / 2)) - 1, int(np.searchsorted(down, 1 / 3)) - 1


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def _least_size(frame: Box, ratio: float) -> Size:
    width = max(frame.size[0], int(np.ceil(frame.size[1] * ratio)))
    return width, max(frame.size[1], round(width / ratio))


def _accumulated(sums: FloatArray, length: int) -> Profile:
    totals = np.concatenate([[0], np.cumsum(sums, dtype=np.float64)])
    borders = np.arange(length + 1) * (len(sums) / length)
    return np.interp(borders, np.arange(len(totals)), totals / (totals[-1] or 1))


def _placed(size: Size, profiles: Sequence[Profile], faces: Faces, favour_top: bool) -> Box:
    """Each axis is settled on its own, and then again for the bystanders who are in view."""

    def window(*bystanders: Sequence[Box]) -> Box:
        left, top = (
            _Slider(profiles[axis], size[axis], axis).start(
                faces.own, bystanders[axis], favour_start=favour_top and axis == 1
            )
            for axis in (0, 1)
        )
        return Box(left, top, left + size[0], top + size[1])

    first = window((), ())
    if not faces.bystanders:
        return first
    return window(
        [box for box in faces.bystanders if box.top < first.bottom and box.bottom > first.top],
        [box for box in faces.bystanders if box.left < first.right and box.right > first.left],
    )


class _Slider:
    """The places of a window along one axis. Each aim in turn leaves those that serve it best."""

    def __init__(self, before: Profile, window: int, axis: int) -> None:
        self._before, self._window, self._axis = before, window, axis
        self._starts = np.arange(len(before) - window)

    def start(self, faces: Sequence[Face], bystanders: Sequence[Box], favour_start: bool) -> int:
        if len(self._starts) == 1:
            return 0
        first, last = np.searchsorted(self._before, (STRAY_SHARE, 1 - STRAY_SHARE))
        wished: float = (first + last - 1 - self._window) / 2
        if self._before[-1] == 0:  # No subject: centred on the first face, or on the photo.
            middle = sum(self._span(faces[0].box)) / 2 if faces else (len(self._before) - 1) / 2
            wished = middle - self._window / 2
        fits = last - first <= self._window
        if faces:
            self._keep_faces(faces)
        if fits:
            self._prefer(self._kept(), STRAY_SHARE / 4 if faces or bystanders else STRAY_SHARE)
        self._keep_heads(faces, bystanders)
        if not fits and favour_start and not faces:
            wished = first - HEADROOM * (last - first)
            self._prefer(self._kept(), PRICE_OF_TOP * (1 - self._kept().max()))
        elif not fits:
            self._prefer(self._kept())
        return int(self._starts[np.abs(self._starts - wished).argmin()])

    def _keep_faces(self, faces: Sequence[Face]) -> None:
        spans = [self._fitting(face.box) for face in faces]

        def whole() -> Profile:
            weights = [face.prominence for face in faces]
            return np.asarray(np.dot(weights, [self._share(*span) == 1 for span in spans]))

        # Rather than cut through a face, a window may give up half of those that it could keep.
        self._prefer(whole(), whole().max() / 2)
        self._avoid_cutting(spans)
        self._prefer(whole())

    def _keep_heads(self, faces: Sequence[Face], bystanders: Sequence[Box]) -> None:
        """Of the faces that are kept. Those that are left out are kept well out."""
        kept = [face for face in faces if self._share(*self._fitting(face.box))[0] == 1]
        self._hold([self._span(face.box, FACE_SLACK) for face in kept])
        heads = [self._span(face.head) for face in kept]
        self._hold(heads)
        self._avoid_cutting([self._span(box) for box in bystanders])
        if self._axis == 1:
            self._hold([(start - ROOM_ABOVE * self._window, end) for start, end in heads])
        self._avoid_cutting(
            [self._span(face.box, FACE_SLACK) for face in faces if face not in kept]
        )

    def _span(self, box: Box, slack: float = 0) -> tuple[float, float]:
        start, end = box[self._axis], box[self._axis + 2]
        return start - slack * (end - start), end + slack * (end - start)

    def _fitting(self, face: Box) -> tuple[float, float]:
        """The span of a face or, if the window is too small for it, of the part around the eyes."""
        start, end = self._span(face)
        excess = max(0, end - start - self._window)
        start += round(excess * (EYE_LINE if self._axis == 1 else 1 / 2))
        return start, min(end, start + self._window)

    def _share(self, start: float, end: float) -> Profile:
        """How much of a span each window holds."""
        held = np.minimum(self._starts + self._window, end) - np.maximum(self._starts, start)
        return np.asarray(held.clip(0) / (end - start), np.float64)

    def _kept(self) -> Profile:
        return self._before[self._starts + self._window] - self._before[self._starts]

    def _hold(self, spans: Sequence[tuple[float, float]]) -> None:
        """The least that any span lacks comes first, so that two faces share what room there is."""
        if spans:
            self._prefer(np.min([self._share(*span) for span in spans], axis=0))

    def _avoid_cutting(self, spans: Sequence[tuple[float, float]]) -> None:
        if spans:
            self._prefer(-np.sum([self._share(*span) % 1 > 0 for span in spans], axis=0))

    def _prefer(self, merit: Profile, tolerance: float = 0) -> None:
        self._starts = self._starts[merit >= merit.max() - tolerance - 1e-6]
