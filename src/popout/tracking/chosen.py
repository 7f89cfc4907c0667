"""Following what the user chose, and keeping it apart from things that look like it."""

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.morphology import distance_to, opened
from popout.features.pieces import pieces
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box
from popout.scene import Scene
from popout.tracking.follower import (
    ABSENT,
    SURE,
    Follower,
    Weights,
    log_odds_of,
    overlap,
    without_specks,
)
from popout.tracking.memory import View
from popout.tracking.motion import Flow

EARLIER = Weights(transferred=0.7, carried=0.35, colour=0.3, flow=0.25)
SALIENCY, BIAS = 0.33, -0.6
# A piece that is farther from the subject than this share of its size is something else.
REACH = 0.4
# Anything smaller than this share of the subject may be a stray part of it, and is not followed.
LEAST_AREA = 0.15
# A piece is shared if each side brought at least this share of what the other did.
SHARED = 0.25
# In log-odds: what is less like the subject than this needs no keeping apart.
UNLIKE = -3
RELIABLE = 0.3


class Chosen(Follower):
    """The first frame's mask is taken as true, whether or not it is salient."""

    def __init__(self, scene: Scene, shares: FloatArray, hardware: Hardware) -> None:
        super().__init__(scene, hardware)
        self.log_odds = log_odds_of(shares)
        view = self._view(scene, shares > 0.5)
        self._start(scene, view, lasting=True)
        whole = View.of(scene, Box(0, 0, *scene.size), hardware)
        for other in (whole, View.of(scene, view.box, hardware, mirrored=True)):
            self._memory.add(other, shares, lasting=True)
        salient = whole.saliency > 0
        salient[view.box.window] |= view.saliency > 0
        self._neighbours = _Neighbours(salient, shares > 0.5)

    def carry(self, flow: Flow) -> None:
        super().carry(flow)
        self._neighbours.carry(flow)

    def look(self, scene: Scene, flow: Flow) -> None:
        view = self._view(scene, without_specks(self.log_odds))
        expected, hidden = self.log_odds[view.box.window] > 0, self._window.hidden
        evidence = self._recalled(scene, flow, view, EARLIER) + BIAS
        evidence += SALIENCY * _as_far_as_it_agrees(view.saliency, expected)
        evidence[self._neighbours.claim(view, evidence, expected, flow, hidden)] = ABSENT
        self._settle(view, evidence)
        if not hidden:
            self._remember(scene, view)


def _as_far_as_it_agrees(saliency: FloatArray, expected: BoolArray) -> FloatArray:
    """Saliency counts for the subject by its precision, and against it by its recall."""
    precision, recall = overlap(saliency > 0, expected), overlap(expected, saliency > 0)
    return precision**2 * saliency.clip(0, SURE) + recall**2 * saliency.clip(-SURE, 0)


def _large_pieces(mask: BoolArray, subject: BoolArray) -> BoolArray:
    labels, areas, _ = pieces(opened(mask, 2))
    return (areas > LEAST_AREA * np.count_nonzero(subject))[labels]


class _Neighbours:
    """They are followed too. At first they are whatever is salient and was not chosen."""

    def __init__(self, salient: BoolArray, subject: BoolArray) -> None:
        self._map = _large_pieces(salient & ~subject, subject) * np.uint8(255)

    def carry(self, flow: Flow) -> None:
        self._map = flow.carried(self._map)

    def claim(
        self, view: View, evidence: FloatArray, expected: BoolArray, flow: Flow, hidden: bool
    ) -> BoolArray:
        """The pixels of a view that the `evidence` gives to the subject, and that are not its own.

        While the subject is `hidden` it may come out anywhere, even from behind a neighbour.
        """
        box, alike = view.box, (evidence > UNLIKE) | (view.saliency > 0)
        known = (self._map[box.window] > 127) & alike & ~expected
        known &= flow.reliability(box) > RELIABLE
        found = evidence > 0
        labels, areas, _ = pieces(found)
        ours, theirs = (np.bincount(labels[one], minlength=len(areas)) for one in (expected, known))
        claimed = known
        if not hidden:
            to_subject = distance_to(expected)
            strange = np.ones(len(areas), bool)
            strange[labels[to_subject <= REACH * np.count_nonzero(expected) ** 0.5]] = False
            claimed = (strange | (ours < SHARED * theirs))[labels]
            if known.any():
                claimed |= (theirs > SHARED * ours)[labels] & (distance_to(known) < to_subject)
        claimed = claimed & found
        self._map[box.window] = _large_pieces(claimed | (known & ~found), expected) * np.uint8(255)
        return claimed
