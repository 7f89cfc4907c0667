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
from popout.outputs.segmentation import Segmentation

# This gives the usual shapes of photo 160 x 128 pixels, at which the head was trained.
SIDE = 143
_CLOSER_SIDE = 224
# A window loses little by making room for a face that may not be one.
_WORTH_ROOM = 0.15
_LEAST_CLEAR_SHARE = 0.1
_MAP_ENLARGEMENT = 4

Glance = Callable[[Photo], tuple[Segmentation, FaceFinder] | None]


@dataclass(frozen=True)
class _SeenFaces(FaceFinder):
    """The faces of a glance. If it is unsure of any, the face finder looks at the subject."""

    seen: FloatArray = field(kw_only=True)

    def detections(self, photo: Photo, mask: BoolArray) -> FloatArray:
        scores = self.seen[:, 4]
        if (scores >= BEYOND_DOUBT).all():
            return self.seen
        find = partial(candidates, hardware=self.hardware, side=_CLOSER_SIDE)
        closer = look(find, photo.reduced(WORKING_PIXELS), around(mask, photo.size), photo.size)
        return joined(closer, self.seen[scores >= _WORTH_ROOM])


def glance(hardware: Hardware, photo: Photo) -> tuple[Segmentation, FaceFinder] | None:
    """None if it shows no clear subject, which may be too small for it, or if the photo is tiny."""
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
        return None
    return segmentation, _SeenFaces(hardware, seen=faces_in(answer, photo.size, FAINTEST))
