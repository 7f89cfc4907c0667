"""Revising each frame's map by those of the next few frames: a fixed-lag smoother along the flow.

A follower knows only the past, so it lags, and it starts a shot with no motion to go by.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from popout.arrays import FloatArray
from popout.io.photo import Photo
from popout.result import Subject
from popout.tracking.motion import Flow

FRAMES_AHEAD = 4


@dataclass(frozen=True)
class Estimate:
    """What a frame and those before it say of its subject."""

    photo: Photo
    shot: int
    log_odds: FloatArray
    weight: float
    """Of its map, where that of all later frames together is at most 1."""
    flow: Flow | None
    """From the frame before, if the map was carried from there."""
    is_chosen: bool
    given: Subject | None
    """One that stands as it is: the user marked it, or the frame is cut out already."""

    @cached_property
    def _back(self) -> tuple[Flow, FloatArray]:
        assert self.flow is not None
        back = self.flow.reversed()
        return back, back.reliability()

    def revise(self, before: "Estimate", log_odds: FloatArray) -> FloatArray:
        """The map of the frame `before`, given these log-odds of this one."""
        back, weights = self._back
        share = weights / (weights + before.weight)
        return before.log_odds + share * (back.carried(log_odds) - before.log_odds)


def with_hindsight(estimates: Iterable[Estimate]) -> Iterator[Estimate]:
    """Each comes `FRAMES_AHEAD` frames late."""
    waiting: deque[Estimate] = deque()
    for estimate in estimates:
        waiting.append(estimate)
        if len(waiting) > FRAMES_AHEAD:
            yield _revised(waiting.popleft(), waiting)
    while waiting:
        yield _revised(waiting.popleft(), waiting)


def _revised(first: Estimate, later: Iterable[Estimate]) -> Estimate:
    chain = [first, *takewhile(lambda estimate: estimate.flow, later)]
    log_odds = chain[-1].log_odds
    for after, before in pairwise(reversed(chain)):
        log_odds = after.revise(before, log_odds)
    return replace(first, log_odds=log_odds)
