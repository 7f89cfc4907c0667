"""Finds the faces of people and animals, with a small head on the backbone `compact`."""

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network

SIDE = 256
STRIDE = 16
LEAST_SCORE = 0.85
# A face that scores less must be found in the mirror image too, which halves the false ones.
_BEYOND_DOUBT = 0.99
# Cells vote for one face if their boxes share this much of the smaller.
SAME_FACE = 0.5
_LEAST_VOTE = 0.3
_COARSEST_STRIDE = 32
_MOST_CELLS = 32


def find_faces(rgb: UInt8Array, hardware: Hardware) -> FloatArray:
    """A row for each face: left, top, right and bottom in the picture's pixels, and a score.

    The picture is seen with about `SIDE` squared pixels, in its own proportions.
    """
    faces = _candidates(rgb, hardware)
    confirmed = faces[:, 4] >= _BEYOND_DOUBT
    if not confirmed.all():
        mirrored = _candidates(np.ascontiguousarray(rgb[:, ::-1]), hardware)
        mirrored[:, [0, 2]] = rgb.shape[1] - mirrored[:, [2, 0]]
        confirmed |= [(overlaps(mirrored, face) > SAME_FACE).any() for face in faces]
    return faces[confirmed]


def _candidates(rgb: UInt8Array, hardware: Hardware) -> FloatArray:
    size = np.array(rgb.shape[1::-1])
    cells = np.rint(size * SIDE / np.sqrt(size.prod()) / _COARSEST_STRIDE)
    width, height = cells.clip(2, _MOST_CELLS).astype(int) * _COARSEST_STRIDE
    photo = resized(rgb, (int(width), int(height)))[None]
    _, fine, middle, coarse = shipped_network("compact", hardware)(photo=photo)
    (answer,) = shipped_network("faces", hardware)(stride8=fine, stride16=middle, stride32=coarse)
    faces = _elected(_votes(answer[0]))
    faces[:, :4] = (faces[:, :4] * np.tile(size * STRIDE / (width, height), 2)).clip(0, [*size] * 2)
    return faces


def _votes(answer: FloatArray) -> FloatArray:
    """The box, in cells, and the score of each cell that may lie in a face, the surest first."""
    scores = sigmoid(answer[0])
    rows, columns = np.nonzero(scores > _LEAST_VOTE)
    found = answer[1:, rows, columns].T
    centres, halves = (
        np.column_stack([columns, rows]) + 0.5 + found[:, :2],
        np.exp(found[:, 2:]) / 2,
    )
    votes = np.column_stack([centres - halves, centres + halves, scores[rows, columns]])
    return votes[np.argsort(-votes[:, 4], kind="stable")].astype(np.float32)


def _elected(votes: FloatArray) -> FloatArray:
    faces = []
    while len(votes) and votes[0, 4] >= LEAST_SCORE:
        same = overlaps(votes, votes[0]) > SAME_FACE
        faces.append(
            [*np.average(votes[same, :4], axis=0, weights=votes[same, 4] ** 4), votes[0, 4]]
        )
        votes = votes[~same]
    return np.array(faces, np.float32).reshape(-1, 5)


def overlaps(faces: FloatArray, face: FloatArray) -> FloatArray:
    """What each of `faces` shares with `face`, as a part of the smaller of the two."""
    shared = np.minimum(faces[:, 2:4], face[2:4]) - np.maximum(faces[:, :2], face[:2])
    smaller = np.minimum((faces[:, 2:4] - faces[:, :2]).prod(axis=1), (face[2:4] - face[:2]).prod())
    return np.asarray(shared.clip(0).prod(axis=1) / smaller.clip(1e-6))
