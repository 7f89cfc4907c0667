"""Following whatever a method finds, with a preference for what moves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.detail.agreement import dispute
from popout.features.odds import sigmoid
from popout.features.pieces import pieces
from popout.networks.hardware import Hardware
from popout.scene import Scene
from popout.tracking.follower import (
    SURE,
    Follower,
    Weights,
    log_odds_of,
    overlap,
    without_specks,
)
from popout.tracking.memory import View
from popout.tracking.motion import Flow, Movement


@dataclass(frozen=True)
class Blend:
    """How far a method's map is believed, beside the other evidence."""

    method: float
    closer: float
    """The weight of the network of `fast`, on a window around the subject."""
    motion: float
    earlier: Weights
    bias: float
    period: int = 1
    """The method sees one frame in so many, and its map is carried to the others."""
    inertia: float = 0
    """The share of that carried map which outlasts the next one."""


BLENDS = {
    "fast": Blend(0.1, 0.45, 1, Weights(0.45, 0.75, 0.3, 0.4), bias=-0.8, period=3, inertia=0.5),
    "best": Blend(0.35, 0.2, 1, Weights(0.3, 0.4, 0.25, 0.3), bias=-0.7),
}
# Any other method or model has its own idea of a subject, which need neither stand out nor move.
STEADYING = Blend(0.6, 0, 0, Weights(0.15, 0.4, 0, 0), bias=0)

# In log-odds: where being sure begins, and how little motion may speak against a newcomer.
LIKELY, HARDLY_STILL = 2, -0.2
# The weights of moving, of being still, and of being still for what both views are sure of. The
# last two rise with the trust in motion: before a fixed camera, a clear subject may well sit still.
MOVING, STILL, SURE_BUT_STILL = 0.5, (2.0, 4.0), (0.5, 7.0)
# A still part, such as a planted foot, is forgiven if most of its salient piece moves.
PARTLY_MOVING, MOSTLY_MOVING, FORGIVEN = 0.5, 0.8, 0.15
# The share of the subject in dispute between the views, where doubt begins and where it is whole.
DISPUTED, DOUBT_RATE = (0.08, 0.2), 0.15
# A view that misses all of the subject counts this much against it.
LEAST_VETO = 0.4


class Salient(Follower):
    """`detect` gives the method's map of a scene, of which `shares` is the first."""

    def __init__(
        self,
        scene: Scene,
        shares: FloatArray,
        detect: Callable[[Scene], FloatArray],
        blend: Blend,
        hardware: Hardware,
    ) -> None:
        super().__init__(scene, hardware)
        self._detect, self._blend, self._movement = detect, blend, Movement()
        self._afresh(scene, shares)

    def _afresh(self, scene: Scene, shares: FloatArray) -> None:
        self.log_odds = self._detected = log_odds_of(shares)
        view = self._view(scene, without_specks(self._detected))
        self._start(scene, view, lasting=False)
        self._doubt = self._doubt_in(view)

    def carry(self, flow: Flow) -> None:
        super().carry(flow)
        self._detected = flow.carried(self._detected)
        self._movement.carry(flow)

    def look(self, scene: Scene, flow: Flow) -> None:
        if self.log_odds.max() <= 0:
            self._afresh(scene, self._detect(scene))
            return
        if self._looks % self._blend.period == 0:
            fresh = log_odds_of(self._detect(scene))
            self._detected = fresh + self._blend.inertia * (self._detected - fresh)
        # Motion tells what the subject is if the camera follows it, or if saliency cannot.
        trust = max(self._doubt, self._movement.panning)
        candidates = np.maximum(self.log_odds, self._detected) > 0
        motion = self._blend.motion * self._movement.log_ratio(flow, candidates, trust)
        proposed = self._detected + _lerp(trust, SURE_BUT_STILL) * np.minimum(motion, 0)
        view = self._view(scene, without_specks(np.maximum(self.log_odds, proposed)))
        self._doubt += DOUBT_RATE * (self._doubt_in(view) - self._doubt)
        self._settle(view, self._evidence(scene, flow, view, motion[view.box.window], trust))
        self._remember(scene, view)

    def _evidence(
        self, scene: Scene, flow: Flow, view: View, motion: FloatArray, trust: float
    ) -> FloatArray:
        blend, window = self._blend, view.box.window
        detected, expected = self._detected[window], self.log_odds[window] > 0
        closer = view.saliency.clip(-SURE, SURE) if blend.closer else detected
        sure = ((np.minimum(detected, closer) - LIKELY) / (SURE - LIKELY)).clip(0, 1)
        veto = _lerp(overlap(expected, closer > 0) ** 2, (LEAST_VETO, 1))
        seen = blend.method * detected + blend.closer * np.maximum(closer, veto * closer)
        recalled = self._recalled(scene, flow, view, blend.earlier)
        # A clear newcomer is not kept out for having been background so far.
        recalled -= sure * (motion > HARDLY_STILL) * (1 - self._doubt) * np.minimum(recalled, 0)
        still = _lerp(trust, STILL) * (1 - sure) + _lerp(trust, SURE_BUT_STILL) * sure
        still *= _share_of_stillness(closer > 0, motion > 0)
        moved = MOVING * np.maximum(motion, 0) + still * np.minimum(motion, 0)
        return seen + recalled + moved + blend.bias

    def _doubt_in(self, view: View) -> float:
        if not self._blend.closer:
            return 0
        disputed = dispute(sigmoid(self._detected[view.box.window]), sigmoid(view.saliency))
        return float(np.interp(disputed, DISPUTED, (0, 1)))


def _lerp(share: float, ends: tuple[float, float]) -> float:
    return ends[0] + share * (ends[1] - ends[0])


def _share_of_stillness(salient: BoolArray, moving: BoolArray) -> FloatArray:
    labels, areas, _ = pieces(salient)
    shares = np.bincount(labels[salient & moving], minlength=len(areas)) / areas.clip(1)
    by_piece = np.interp(shares, (PARTLY_MOVING, MOSTLY_MOVING), (1, FORGIVEN)).astype(np.float32)
    return by_piece[labels]
