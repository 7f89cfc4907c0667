"""Following a subject through one shot, by adding up the log-odds of several kinds of evidence.

The subclasses' weights were chosen on the training clips of DAVIS 2016.
"""

from abc import ABC, abstractmethod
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
from popout.tracking.motion import Flow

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
        mirrored = self._looks % 2 == 0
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
        if self._looks % FRAMES_BETWEEN_MEMORIES == 2:  # From the second frame on.
            self._memory.add(view, shares)


def without_specks(log_odds: FloatArray) -> BoolArray:
    return union(find_objects(log_odds, 0), (log_odds.shape[1], log_odds.shape[0]))


def overlap(mask: BoolArray, other: BoolArray) -> float:
    """The share of a mask that lies in the other."""
    return float(np.count_nonzero(mask & other) + 1) / float(np.count_nonzero(mask) + 1)
