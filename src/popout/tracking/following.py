"""Following a subject through one shot, by adding up the log-odds of several kinds of evidence.

The weights were chosen on the training clips of DAVIS 2016.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.odds import logit, sigmoid
from popout.networks.hardware import Hardware
from popout.outputs.geometry import Box, bounds
from popout.outputs.objects import find_objects, union
from popout.scene import Scene
from popout.tracking.likelihoods import Colours, flow_log_ratio
from popout.tracking.memory import Memory, View
from popout.tracking.motion import Flow, Movement
from popout.tracking.neighbours import Neighbours

# In log-odds: the most that a map is believed, and what is surely not subject.
SURE, ABSENT = 6, -8
# Room around the subject in the window: a share of its size, and pixels.
MARGIN, LEAST_MARGIN = 0.2, 8
# By the frame: how fast the window may shrink, how fast it grows in search of a hidden subject,
# and how fast the subject's usual area is forgotten.
SHRINKAGE, GROWTH, FORGETTING = 0.95, 1.15, 0.97
# A subject with less than this share of its usual area is partly hidden.
HIDDEN_BELOW = 0.6
FRAMES_BETWEEN_MEMORIES = 4


@dataclass(frozen=True)
class Weights:
    """Of the evidence that comes from earlier frames."""

    transferred: float
    carried: float
    colour: float
    flow: float


def log_odds_of(shares: FloatArray) -> FloatArray:
    return logit(shares, 1e-4).clip(-SURE, SURE)


class _Window:
    """The part of each frame that is looked at closely."""

    def __init__(self, scene: Scene) -> None:
        self._size = np.array(scene.size)
        self._middle, self._half = self._size / 2, np.zeros(2)
        self._usual_area = 0.0
        self.hidden = False

    def around(self, expected: BoolArray) -> Box:
        area = int(np.count_nonzero(expected))
        self.hidden = area < HIDDEN_BELOW * self._usual_area or not area
        self._usual_area = max(area, FORGETTING * self._usual_area)
        self._half = np.minimum(self._half * (GROWTH if self.hidden else SHRINKAGE), self._size)
        if area:
            box = bounds(expected)
            margin = MARGIN * (box.size[0] * box.size[1]) ** 0.5 + LEAST_MARGIN
            self._middle = np.add(box[:2], box[2:]) / 2
            self._half = np.maximum(self._half, np.divide(box.size, 2) + margin)
        elif not self._half.any():
            self._half = self._size / 2
        corners = np.concatenate([self._middle - self._half, self._middle + self._half + 1])
        return Box(*corners.astype(int).tolist()).grown(0, tuple(self._size.tolist()))


class Follower(ABC):
    """`log_odds` is the latest frame's map. It is replaced, and never changed in place."""

    log_odds: FloatArray

    def __init__(self, scene: Scene, hardware: Hardware) -> None:
        self._hardware, self._window = hardware, _Window(scene)
        self._looks = 0

    def carry(self, flow: Flow) -> None:
        """Move on to the next frame, by the flow alone."""
        self.log_odds = flow.carried(self.log_odds)

    @abstractmethod
    def look(self, scene: Scene, flow: Flow) -> None:
        """Correct what was carried to this frame."""

    def _view(self, scene: Scene, expected: BoolArray) -> View:
        self._looks += 1
        # The errors of mirrored views differ, and average out along the flow.
        mirrored = MIRROR and self._looks % 2 == 0
        return View.of(scene, self._window.around(expected), self._hardware, mirrored)

    def _start(self, scene: Scene, view: View, lasting: bool) -> None:
        shares = sigmoid(self.log_odds)
        self._memory = Memory(view)
        self._memory.add(view, shares, lasting=lasting)
        self._colours = Colours(scene.rgb[view.box.window], shares[view.box.window])

    def _recalled(self, scene: Scene, flow: Flow, view: View, weights: Weights) -> FloatArray:
        """What earlier frames say of the view's box."""
        window = view.box.window
        carried = self.log_odds[window].clip(-SURE, SURE)
        return (
            weights.transferred * self._memory.transferred(view)
            + weights.carried * carried * flow.reliability(view.box)
            + weights.colour * self._colours.log_ratio(scene.rgb[window])
            + weights.flow * flow_log_ratio(flow.offsets[window], sigmoid(carried))
        )

    def _settle(self, view: View, log_odds: FloatArray) -> None:
        self.log_odds = np.full(self.log_odds.shape, ABSENT, np.float32)
        self.log_odds[view.box.window] = log_odds

    def _remember(self, scene: Scene, view: View) -> None:
        shares = sigmoid(self.log_odds)
        self._colours.add(scene.rgb[view.box.window], shares[view.box.window])
        if self._looks % FRAMES_BETWEEN_MEMORIES == 2:
            self._memory.add(view, shares)


def _where_it_agrees(saliency: FloatArray, expected: BoolArray) -> FloatArray:
    """Saliency counts for the subject by its precision, and against it by its recall."""
    salient = saliency > 0
    common = np.count_nonzero(salient & expected) + 1
    precision, recall = (common / (np.count_nonzero(one) + 1) for one in (salient, expected))
    return float(precision) ** 2 * saliency.clip(0, SURE) + float(recall) ** 2 * saliency.clip(
        -SURE, 0
    )


class Chosen(Follower):
    """Follows what the user chose on the first frame, whether or not it is salient."""

    WEIGHTS = Weights(transferred=0.7, carried=0.35, colour=0.3, flow=0.25)
    SALIENCY, BIAS = 0.33, -0.6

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
        self._neighbours = Neighbours(salient, shares > 0.5)

    def carry(self, flow: Flow) -> None:
        super().carry(flow)
        self._neighbours.carry(flow)

    def look(self, scene: Scene, flow: Flow) -> None:
        view = self._view(scene, _without_specks(self.log_odds))
        window = view.box.window
        expected = self.log_odds[window] > 0
        evidence = self._recalled(scene, flow, view, self.WEIGHTS) + self.BIAS
        evidence += self.SALIENCY * _where_it_agrees(view.saliency, expected)
        evidence[
            self._neighbours.claim(view.box, evidence, expected, flow, self._window.hidden)
        ] = ABSENT
        self._settle(view, evidence)
        if not self._window.hidden:
            self._remember(scene, view)


def _without_specks(log_odds: FloatArray) -> BoolArray:
    return union(find_objects(log_odds, 0), (log_odds.shape[1], log_odds.shape[0]))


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


BLENDS = {
    "fast": Blend(0.1, 0.45, 1, Weights(0.3, 0.3, 0.3, 0.4), bias=-1.4, period=3),
    "best": Blend(0.4, 0.2, 1, Weights(0.25, 0.3, 0.25, 0.35), bias=-1),
}
# Any other method or model has its own idea of a subject, which need neither stand out nor move.
STEADYING = Blend(0.6, 0, 0, Weights(0.15, 0.4, 0, 0), bias=0)
# Weights of motion. For what a network is sure of, stillness counts only if the camera pans past.
MOVING, STILL, SURE_BUT_STILL = 0.5, (2.0, 4.0), (0.5, 7.0)
LEAST_RECALL = 0.4
# What a method is sure of is not kept out for having been background so far.
LEAST_RECALLED_OF_SURE = 0.0
MIRROR = False


class Salient(Follower):
    """Follows whatever a method finds, and prefers what moves."""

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
        self._detected = log_odds_of(shares)
        self._afresh(scene)

    def _afresh(self, scene: Scene) -> None:
        self.log_odds = self._detected
        view = self._view(scene, _without_specks(self._detected))
        self._start(scene, view, lasting=False)

    def carry(self, flow: Flow) -> None:
        super().carry(flow)
        self._detected = flow.carried(self._detected)
        self._movement.carry(flow)

    def look(self, scene: Scene, flow: Flow) -> None:
        blend, is_lost = self._blend, self.log_odds.max() <= 0
        if is_lost or self._looks % blend.period == 0:
            self._detected = log_odds_of(self._detect(scene))
        if is_lost:
            return self._afresh(scene)
        candidates = np.maximum(self.log_odds, self._detected)
        motion = blend.motion * self._movement.log_ratio(flow, candidates > 0)
        proposed = self._detected + 4 * np.minimum(motion, 0)
        view = self._view(scene, _without_specks(np.maximum(self.log_odds, proposed)))

        detected, motion = self._detected[view.box.window], motion[view.box.window]
        closer = view.saliency.clip(-SURE, SURE) if blend.closer else detected
        sure = ((np.minimum(detected, closer) - 2) / (SURE - 2)).clip(0, 1)
        still, sure_but_still = (
            float(np.interp(self._movement.panning, (0, 1), ends))
            for ends in (STILL, SURE_BUT_STILL)
        )
        still = still + sure * (sure_but_still - still)
        expected = self.log_odds[view.box.window] > 0
        recall = (np.count_nonzero(expected & (closer > 0)) + 1) / (np.count_nonzero(expected) + 1)
        closer = np.maximum(closer, closer * float(LEAST_RECALL + (1 - LEAST_RECALL) * recall**2))
        recalled = self._recalled(scene, flow, view, blend.earlier)
        recalled += sure * (motion > -0.2) * np.maximum(LEAST_RECALLED_OF_SURE - recalled, 0)
        log_odds = blend.method * detected + blend.closer * closer + recalled + blend.bias
        log_odds += MOVING * np.maximum(motion, 0) + still * np.minimum(motion, 0)
        self._settle(view, log_odds)
        self._remember(scene, view)
        return None
