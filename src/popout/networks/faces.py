"""Finds the faces of people and animals, with a small head on the backbone `compact`."""

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.io.limits import Size
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network

SIDE = 256
STRIDE = 16
FACE_PLANES = 5
LEAST_SCORE = 0.85
# A face that scores less must be found in the mirror image too, which halves the false ones.
BEYOND_DOUBT = 0.99
# Cells vote for one face if their boxes share this much of the smaller.
SAME_FACE = 0.5
FAINTEST = 0.03
_COARSEST_STRIDE = 32
_MOST_CELLS = 32


def find_faces(rgb: UInt8Array, hardware: Hardware) -> FloatArray:
    """A row for each face: left, top, right and bottom in the picture's pixels, and a score.

    The picture is seen with about `SIDE` squared pixels, in its own proportions.
    """
    faces = candidates(rgb, hardware)
    confirmed = faces[:, 4] >= BEYOND_DOUBT
    if not confirmed.all():
        mirrored = candidates(np.ascontiguousarray(rgb[:, ::-1]), hardware)
        mirrored[:, [0, 2]] = rgb.shape[1] - mirrored[:, [2, 0]]
        confirmed |= [_is_among(mirrored, face) for face in faces]
    return faces[confirmed]


def candidates(
    rgb: UInt8Array, hardware: Hardware, side: int = SIDE, least_score: float = LEAST_SCORE
) -> FloatArray:
    """As `find_faces`, from one look."""
    size = (rgb.shape[1], rgb.shape[0])
    answer = head_answer("faces", resized(rgb, view_size(size, side)), hardware)
    return faces_in(answer, size, least_score)


def view_size(size: Size, side: int) -> Size:
    """About `side` squared pixels, in nearly these proportions, as the backbone takes them."""
    scale = side / (size[0] * size[1]) ** 0.5 / _COARSEST_STRIDE
    width, height = (min(max(2, round(n * scale)), _MOST_CELLS) * _COARSEST_STRIDE for n in size)
    return width, height


def head_answer(head: str, view: UInt8Array, hardware: Hardware) -> FloatArray:
    """The planes of a head on the backbone, with a cell for each `STRIDE` pixels."""
    _, fine, middle, coarse = shipped_network("compact", hardware)(photo=view[None])
    return shipped_network(head, hardware)(stride8=fine, stride16=middle, stride32=coarse)[0][0]


def faces_in(answer: FloatArray, size: Size, least_score: float) -> FloatArray:
    """The faces of a head's answer, in the pixels of a picture of this size."""
    faces = _merged(_votes(answer[:FACE_PLANES]), least_score)
    per_cell = np.divide(size, answer.shape[:0:-1])
    faces[:, :4] = (faces[:, :4] * np.tile(per_cell, 2)).clip(0, size * 2)
    return faces


def _votes(answer: FloatArray) -> FloatArray:
    """The box, in cells, and the score of each cell that may lie in a face, the surest first."""
    scores = sigmoid(answer[0])
    rows, columns = np.nonzero(scores > FAINTEST)
    found = answer[1:, rows, columns].T
    centres, halves = (
        np.column_stack([columns, rows]) + 0.5 + found[:, :2],
        np.exp(found[:, 2:]) / 2,
    )
    votes = np.column_stack([centres - halves, centres + halves, scores[rows, columns]])
    return votes[np.argsort(-votes[:, 4], kind="stable")].astype(np.float32)


def _merged(votes: FloatArray, least_score: float) -> FloatArray:
    faces = []
    while len(votes) and votes[0, 4] >= least_score:
        same = overlaps(votes, votes[0]) > SAME_FACE
        faces.append(
            [*np.average(votes[same, :4], axis=0, weights=votes[same, 4] ** 4), votes[0, 4]]
        )
        votes = votes[~same]
    return np.array(faces, np.float32).reshape(-1, 5)


def joined(first: FloatArray, second: FloatArray) -> FloatArray:
    """The faces of two looks. Of one that both saw, the box is the first's."""
    return np.vstack([first, *(face for face in second if not _is_among(first, face))])


def _is_among(faces: FloatArray, face: FloatArray) -> bool:
    return bool((overlaps(faces, face) > SAME_FACE).any())


def overlaps(faces: FloatArray, face: FloatArray) -> FloatArray:
    """What each of `faces` shares with `face`, as a part of the smaller of the two."""
    shared = np.minimum(faces[:, 2:4], face[2:4]) - np.maximum(faces[:, :2], face[:2])
    smaller = np.minimum((faces[:, 2:4] - faces[:, :2]).prod(axis=1), (face[2:4] - face[:2]).prod())
    return np.asarray(shared.clip(0).prod(axis=1) / smaller.clip(1e-6))
