"""The readings of a click or a box, among which one is then chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.features.odds import gaussian
from popout.outputs.geometry import Box
from popout.outputs.grid import Grid
from popout.pointing.patches import Pin
from popout.pointing.views import View

SALIENCY_SHARE, SALIENCY_LIMIT = 0.5, 4
SURE = 8
"""Log-odds at which a network has no doubt."""
# A pin bends the log-odds around it until its own have this much to spare.
_MARGIN = 1.5
# A proposal with this much less merit than the best has 1/e of its weight.
_NEARLY = {"select": 0.06, "edit": 0.03}
_LEAST_WEIGHT = 0.2
# An IoU. The blend of an object with and without its neighbour would keep scraps of the neighbour.
_SAME_THING = 0.85
# Log-odds that vary by less than about this within a few cells show no edge.
_FLAT = 3.5


@dataclass(frozen=True, eq=False)
class Proposal:
    """Log-odds of the subject over a view, at any resolution, plus a share of the saliency's."""

    log_odds: FloatArray
    score: float = 0
    """The IoU that SAM expects."""
    saliency_share: float = 0

    def smoothed(self) -> Self:
        """Where it shows no edge, since SAM's doubt in dark areas comes out as a chequerboard."""
        smooth = cv2.GaussianBlur(self.log_odds, (0, 0), 2)
        variation = cv2.morphologyEx(smooth, cv2.MORPH_GRADIENT, np.ones((7, 7)))
        flatness = np.exp(-((variation / _FLAT) ** 4).clip(max=SURE))
        return replace(self, log_odds=self.log_odds + flatness * (smooth - self.log_odds))

    def on(self, grid: Grid, view: View) -> FloatArray:
        how = cv2.INTER_CUBIC if grid.size[0] > self.log_odds.shape[1] else cv2.INTER_LINEAR
        own = np.asarray(cv2.resize(self.log_odds, grid.size, interpolation=how), np.float32)
        if not self.saliency_share:
            return own
        saliency = resized(view.saliency, grid.size).clip(-SALIENCY_LIMIT, SALIENCY_LIMIT)
        return own + np.float32(self.saliency_share) * saliency


class Outcome(NamedTuple):
    """What a proposal comes to on a grid."""

    log_odds: FloatArray
    part: BoolArray
    """The pixels that it adds or removes."""
    bent: float
    """By how much its log-odds had to be bent to the pins."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Proposals for what a `pin`, a `box` or both mark, where the rough map was `before`."""

    kind: Literal["select", "edit"]
    view: View
    proposals: Sequence[Proposal]
    outcome: Callable[[Proposal, Grid], Outcome]
    before: FloatArray
    pin: Pin | None
    box: Box | None = None

    @property
    def adds(self) -> bool:
        return self.pin is None or self.pin.inside

    @cached_property
    def rough(self) -> list[Outcome]:
        return [self.outcome(each, self.view.rough) for each in self.proposals]

    @cached_property
    def parts(self) -> FloatArray:
        """A row of the rough grid's pixels for each proposal."""
        return np.array([each.part.ravel() for each in self.rough], np.float32)

    @cached_property
    def overlaps(self) -> FloatArray:
        """The IoU of each proposal's part with each other's."""
        shared = self.parts @ self.parts.T + 1
        return shared / (shared.diagonal() + shared.diagonal()[:, None] - shared)

    def blended(self, merits: FloatArray, grid: Grid) -> Outcome:
        """Of the best proposal, and of those that are nearly as good and mean the same thing."""
        weights = np.exp((merits - merits.max()) / _NEARLY[self.kind])
        weights *= (weights > _LEAST_WEIGHT) & (self.overlaps[merits.argmax()] > _SAME_THING)
        log_odds = sum(
            weight * proposal.smoothed().on(grid, self.view).clip(-SURE, SURE)
            for weight, proposal in zip(weights / weights.sum(), self.proposals, strict=True)
            if weight
        )
        return self.outcome(Proposal(np.asarray(log_odds, np.float32)), grid)


def bend(log_odds: FloatArray, grid: Grid, pin: Pin, radius: float) -> float:
    """Makes log-odds obey a pin, within a share of the grid's longer side. Gives by how much."""
    index, sign = grid.index(pin.pixel), 1 if pin.inside else -1
    lacking = 0 if index is None else _MARGIN - sign * float(log_odds[index])
    if index is None or lacking <= 0:
        return 0
    down, across = (
        gaussian((np.arange(side, dtype=np.float32) - at) ** 2, max(1.5, radius * max(grid.size)))
        for side, at in zip(log_odds.shape, index, strict=True)
    )
    weight = np.outer(down, across)
    if lacking < SURE:
        log_odds += sign * lacking * weight
    else:  # The network sees no part here, and the disc must not shrink with its certainty.
        log_odds[:] = sign * np.maximum(sign * log_odds, SURE / 2 * np.log(2 * weight))
    return lacking
