"""The readings of a click or a box, among which one is then chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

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


@dataclass(frozen=True, eq=False)
class Proposal:
    """Log-odds of the subject over a view, at any resolution, plus a share of the saliency's."""

    log_odds: FloatArray
    score: float = 0
    """The IoU that SAM expects."""
    saliency_share: float = 0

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

    def fine(self, index: int) -> Outcome:
        return self.outcome(self.proposals[index], self.view.fine)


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
