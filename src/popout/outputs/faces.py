"""The faces in a photo, and which of them are the subject's."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.io.limits import Size
from popout.io.photo import WORKING_PIXELS, Photo
from popout.networks.faces import LEAST_SCORE, SAME_FACE, SIDE, find_faces, joined, overlaps
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds

# A subject that takes less of the photo than this gets a second, closer look.
_SMALL_SUBJECT = 0.4
# Below this share, the working copy of the photo has too few pixels for that look.
_TINY_SUBJECT = 0.05
# A face that takes this share of the photo is seen well enough at the first look.
_LARGE_FACE = 0.025
_LEAST_ON_SUBJECT = 0.25
# A face beside the mask is one that the method missed, if it is this sure and this large: beside
# the largest face on the mask or, if there is none, beside the photo.
_SURE, _LIKE_THE_LARGEST, _LARGE_IN_PHOTO = 0.97, 0.7, 0.1
# In sizes of the face: how far a head reaches at the sides and below, and above.
_BESIDE, _LEAST_ABOVE, _MOST_ABOVE = 0.2, 0.25, 0.9


class Face(NamedTuple):
    box: Box
    head: Box
    """With hair, ears or a hat."""
    prominence: float
    doubtful: bool = False
    """Whether a window makes room for it, but it is not told of."""


class Faces(NamedTuple):
    own: tuple[Face, ...] = ()
    """The subject's, the most prominent first."""
    bystanders: tuple[Box, ...] = ()

    def boxes(self) -> list[Box]:
        """Of the subject's faces, without the doubtful."""
        return [face.box for face in self.own if not face.doubtful]


@dataclass(frozen=True)
class FaceFinder:
    hardware: Hardware = field(default_factory=Hardware)
    trusts_mask: bool = False
    """Whether the user chose the subject, so that no face beside its mask is the subject's."""

    def __call__(self, photo: Photo, mask: BoolArray) -> Faces:
        """`mask` is the subject's, at any resolution."""
        mask_size = (mask.shape[1], mask.shape[0])
        faces, on_mask, sure = [], [], []
        for *sides, score in self.detections(photo, mask).tolist():
            box = Box(*map(round, sides))
            if min(box.size) > 0:
                left, top, right, bottom = box.scaled(photo.size, mask_size)
                head = _head(box, mask, photo.size)
                faces.append(Face(box, head, _side(box) * score, score < LEAST_SCORE))
                on_mask.append(mask[top:bottom, left:right].mean() >= _LEAST_ON_SUBJECT)
                sure.append(score >= _SURE and not self.trusts_mask)
        sides = [_side(face.box) for face, is_on in zip(faces, on_mask, strict=True) if is_on]
        large = _LIKE_THE_LARGEST * max(sides) if sides else _LARGE_IN_PHOTO * min(photo.size)
        own = [
            face
            for face, is_on, is_sure in zip(faces, on_mask, sure, strict=True)
            if is_on or (is_sure and _side(face.box) >= large)
        ]
        own.sort(key=lambda face: -face.prominence)
        return Faces(tuple(own), tuple(face.box for face in faces if face not in own))

    def detections(self, photo: Photo, mask: BoolArray) -> FloatArray:
        """Boxes in the photo's pixels, with their scores."""
        rgb = photo.reduced(WORKING_PIXELS)
        find = partial(find_faces, hardware=self.hardware)
        wide = look(find, rgb, Box(0, 0, *photo.size), photo.size)
        window = around(mask, photo.size)
        share = (_side(window) / _side(Box(0, 0, *photo.size))) ** 2
        within = wide[overlaps(wide, np.array(window, np.float32)) > SAME_FACE]
        areas = (within[:, 2:4] - within[:, :2]).prod(axis=1) / np.prod(photo.size)
        if share > _SMALL_SUBJECT or (len(areas) and areas.min() > _LARGE_FACE):
            return wide
        if share < _TINY_SUBJECT:
            rgb = photo.reduced(int(min(SIDE**2 / share, 16 * WORKING_PIXELS)))
        close = look(find, rgb, window, photo.size)
        # The closer look has the better boxes, but the wide one may have seen more.
        return joined(close, wide)


def around(mask: BoolArray, photo: Size) -> Box:
    """The part of the photo in which to look closely for the faces of a mask."""
    if not mask.any():
        return Box(0, 0, *photo)
    return bounds(mask).scaled(mask.shape[::-1], photo).grown("10%", photo)


def look(
    find: Callable[[UInt8Array], FloatArray], rgb: UInt8Array, window: Box, photo: Size
) -> FloatArray:
    """The faces in a window, in the pixels of the photo of which `rgb` is a copy."""
    size = (rgb.shape[1], rgb.shape[0])
    part = window.scaled(photo, size)
    found = find(np.ascontiguousarray(rgb[part.window]))
    found[:, :4] = (found[:, :4] + part[:2] * 2) * np.tile(np.divide(photo, size), 2)
    return found


def _side(box: Box) -> float:
    return float(np.sqrt(box.size[0] * box.size[1]))


def _head(face: Box, mask: BoolArray, photo: Size) -> Box:
    """It reaches as far up as the mask does above the face, within reason."""
    width, height = face.size
    left, top, right, _ = face.scaled(photo, (mask.shape[1], mask.shape[0]))
    rows_above = np.cumprod(mask[:top, left:right].max(axis=1)[::-1]).sum()
    above = np.clip(rows_above * photo[1] / len(mask) / height, _LEAST_ABOVE, _MOST_ABOVE)
    return Box(
        max(0, round(face.left - _BESIDE * width)),
        max(0, round(face.top - above * height)),
        min(photo[0], round(face.right + _BESIDE * width)),
        min(photo[1], round(face.bottom + _BESIDE * height)),
    )
