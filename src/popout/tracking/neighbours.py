"""Keeping a chosen subject apart from things that look like it, by following those too."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import disc
from popout.features.pieces import pieces
from popout.outputs.geometry import Box
from popout.tracking.motion import Flow

# A piece that is farther from the subject than this share of its size is something else.
REACH = 0.4
# Anything smaller than this share of the subject may be a stray part of it, and is not followed.
LEAST_AREA = 0.15
# A piece is shared if each side brought at least this share of what the other did.
SHARED = 0.25
# In log-odds: what is less like the subject than this needs no keeping apart.
UNLIKE = -3
RELIABLE = 0.3


def _distances(mask: BoolArray) -> FloatArray:
    return np.asarray(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3), np.float32)


def _broad(mask: BoolArray, subject: BoolArray) -> BoolArray:
    labels, areas, _ = pieces(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, disc(2)) > 0)
    return (areas > LEAST_AREA * np.count_nonzero(subject))[labels]


class Neighbours:
    """At first they are whatever is salient and was not chosen."""

    def __init__(self, salient: BoolArray, subject: BoolArray) -> None:
        self._map = _broad(salient & ~subject, subject) * np.uint8(255)

    def carry(self, flow: Flow) -> None:
        self._map = flow.carried(self._map)

    def claim(
        self, box: Box, evidence: FloatArray, expected: BoolArray, flow: Flow, hidden: bool
    ) -> BoolArray:
        """The pixels of a box that the `evidence` gives to the subject, and that are not its own.

        While the subject is `hidden` it may come out anywhere, even from behind a neighbour.
        """
        known = (self._map[box.window] > 127) & (evidence > UNLIKE) & ~expected
        known &= flow.reliability(box) > RELIABLE
        found = evidence > 0
        labels, areas, _ = pieces(found)
        ours, theirs = (np.bincount(labels[one], minlength=len(areas)) for one in (expected, known))
        claimed = known
        if not hidden:
            to_subject = _distances(expected)
            strange = np.ones(len(areas), bool)
            strange[labels[to_subject <= REACH * np.count_nonzero(expected) ** 0.5]] = False
            claimed = (strange | (ours < SHARED * theirs))[labels]
            if known.any():
                claimed |= (theirs > SHARED * ours)[labels] & (_distances(known) < to_subject)
        claimed = claimed & found
        self._map[box.window] = _broad(claimed | (known & ~found), expected) * np.uint8(255)
        return claimed
