"""A quick look that is enough to place a crop: a coarse map and the faces, from one small view."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.odds import sigmoid
from popout.io.photo import WORKING_PIXELS, Photo
from popout.networks.faces import (
    BEYOND_DOUBT,
    FACE_PLANES,
    FAINTEST,
    candidates,
    faces_in,
    head_answer,
    joined,
    view_size,
)
from popout.networks.hardware import Hardware
from popout.outputs.confidence import clear_share
from popout.outputs.faces import FaceFinder, around, look
from popout.outputs.framer import Framer
from popout.outputs.geometry import iou
from popout.outputs.segmentation import Segmentation
from popout.outputs.window import WindowChoice

# This gives the usual shapes of photo 160 x 128 pixels, at which the head was trained.
SIDE = 143
_CLOSER_SIDE = 224
# A window makes room for a face that scores this, even if the closer look does not find it. It
# then counts this much less, so that it cannot displace one that was found.
_WORTH_ROOM, _UNCONFIRMED = 0.3, 0.2
# Windows with this IoU are as good as each other.
_ALIKE = 0.97
_LEAST_CLEAR_SHARE = 0.05
_MAP_ENLARGEMENT = 4

Glance = Callable[[Segmentation], Framer | None]


@dataclass(frozen=True)
class _SeenFaces(FaceFinder):
    seen: FloatArray = field(kw_only=True)

    def detections(self, photo: Photo, mask: BoolArray) -> FloatArray:
        return self.seen


class _CheckedFaces(_SeenFaces):
    """The face finder looks at the subject, and has the last word."""

    def detections(self, photo: Photo, mask: BoolArray) -> FloatArray:
        find = partial(candidates, hardware=self.hardware, side=_CLOSER_SIDE)
        closer = look(find, photo.reduced(WORKING_PIXELS), around(mask, photo.size), photo.size)
        seen = self.seen[self.seen[:, 4] >= _WORTH_ROOM]
        seen[seen[:, 4] < BEYOND_DOUBT, 4] *= _UNCONFIRMED
        return joined(closer, seen)


class _UnsureFramer(Framer):
    """Of a glance that doubts a face. It looks closer only for a window that depends on that."""

    def __init__(self, segmentation: Segmentation, hardware: Hardware, seen: FloatArray) -> None:
        super().__init__(segmentation, _CheckedFaces(hardware, seen=seen))
        self._with, self._without = (
            Framer(segmentation, _SeenFaces(hardware, seen=faces))
            for faces in (seen, seen[seen[:, 4] >= BEYOND_DOUBT])
        )

    def placing(self, choice: WindowChoice) -> Framer:
        alike = iou(self._with.window(choice), self._without.window(choice)) >= _ALIKE
        return self._with if alike else self


def glance(hardware: Hardware, full: Segmentation) -> Framer | None:
    """None if the photo is tiny. The `full` map is made only if no subject is clear at a glance."""
    photo = full.photo
    size = view_size(photo.size, SIDE)
    if size[0] > photo.size[0] or size[1] > photo.size[1]:
        return None
    answer = head_answer("glance", photo.at_size(size), hardware)
    rows, columns = answer.shape[1:]
    quarters = answer[FACE_PLANES:].reshape(2, 2, rows, columns)
    log_odds = quarters.transpose(2, 0, 3, 1).reshape(2 * rows, 2 * columns)
    enlarged = cv2.resize(log_odds, None, fx=_MAP_ENLARGEMENT, fy=_MAP_ENLARGEMENT)
    segmentation = Segmentation(photo, sigmoid(np.asarray(enlarged)), 0.5)
    if not segmentation.pieces() or clear_share(segmentation.working_map) < _LEAST_CLEAR_SHARE:
        segmentation = full
    seen = faces_in(answer, photo.size, FAINTEST)
    if (seen[:, 4] >= BEYOND_DOUBT).all():
        return Framer(segmentation, _SeenFaces(hardware, seen=seen))
    return _UnsureFramer(segmentation, hardware, seen)
