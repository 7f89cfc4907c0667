"""A small learned model of which proposal the user means.

It was fitted on `features`, so a change to those or to the proposals needs new weights.
"""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.features.morphology import dilated, distance_to
from popout.features.odds import sigmoid
from popout.features.perceptrons import Perceptrons
from popout.outputs.geometry import bounds
from popout.pointing.proposals import SURE, Candidates, Outcome

SHIPPED = Path(__file__).with_suffix(".npz")


def merits(candidates: Candidates) -> FloatArray:
    """From 0 to 1 for each proposal. For a selection it is the IoU to expect."""
    return sigmoid(Perceptrons.load(SHIPPED)(candidates.kind, features(candidates))[:, 0])


def features(candidates: Candidates) -> FloatArray:
    """A row for each proposal: which it is, what the others think of it, and its own traits."""
    view, count, sign = candidates.view, len(candidates.proposals), 1 if candidates.adds else -1
    # How much each proposal, the saliency and the earlier map favour the change, from 0 to 1.
    salient = sigmoid(sign * resized(view.saliency, view.rough.size))
    earlier = candidates.before if candidates.adds else 1 - candidates.before
    votes = [*(sigmoid(sign * each.log_odds) for each in candidates.rough), salient, earlier]
    parts, shared = candidates.parts, candidates.overlaps
    areas, scores = parts.sum(axis=1) + 1, np.array([each.score for each in candidates.proposals])
    columns: list[ArrayLike] = [
        np.eye(count),
        shared,
        parts @ np.reshape(votes, (len(votes), -1)).T / areas[:, None],
        np.tile(scores, (count, 1)),
        np.column_stack([scores, shared.mean(axis=1), np.log(areas / areas.max())]),
        [_Traits(candidates, each, salient).all() for each in candidates.rough],
    ]
    return np.hstack(columns).astype(np.float32)


class _Traits:
    """Of one proposal alone, measured in a window around its part."""

    def __init__(self, candidates: Candidates, outcome: Outcome, salient: FloatArray) -> None:
        self.candidates, self.outcome, self.salient = candidates, outcome, salient
        self.box = bounds(outcome.part).grown(4, candidates.view.rough.size)
        self.inside = outcome.part[self.box.window]
        self.area = np.count_nonzero(self.inside) + 1
        self.ring = dilated(self.inside, 2) & ~self.inside
        # Where the part's outline becomes the subject's, and not where it joins the rest.
        self.outline = self.ring & ((candidates.before[self.box.window] > 0.5) != candidates.adds)
        self.click = candidates.pin and candidates.view.rough.index(candidates.pin.pixel)

    def all(self) -> list[float]:
        setting = [
            self.candidates.adds,
            self.candidates.box is not None,
            np.log1p(self.outcome.bent),
        ]
        looks = [*self._shape(), *self._certainty(), *self._saliency(), *self._colour()]
        return [*setting, *looks, self._misfit()]

    def _mean(self, values: FloatArray, mask: BoolArray) -> float:
        return cv2.mean(np.ascontiguousarray(values[self.box.window]), mask.view(np.uint8))[0]

    def _shape(self) -> list[float]:
        part, depths = self.outcome.part, distance_to(~np.pad(self.inside, 1))[1:-1, 1:-1]
        depth = depths[tuple(np.subtract(self.click, self.box[1::-1]))] if self.click else 0
        length = np.count_nonzero(self.outline)
        return [
            np.log(self.area / part.size),
            np.log(self.area / (self.area + np.count_nonzero(self.candidates.before > 0.5))),
            np.log1p(depth),
            depth / (depths.max() + 1e-6),
            np.log(self.area / (1 + depths.max()) ** 2),
            np.log1p(length / self.area**0.5),
            length / (np.count_nonzero(self.ring) + 1),
            np.concatenate([part[0], part[-1], part[:, 0], part[:, -1]]).mean() ** 0.5,
        ]

    def _certainty(self) -> list[float]:
        favour = (self.outcome.log_odds * (1 if self.candidates.adds else -1)).clip(-SURE, SURE)
        near = favour[self.box.window]
        unsure = np.count_nonzero(self.outline & (near > -2))
        stability = np.count_nonzero(self.inside & (near > 2)) / (self.area + unsure)
        return [stability, self._mean(favour, self.inside), self._mean(favour, self.outline)]

    def _saliency(self) -> list[float]:
        salient = self.salient
        doubt = np.count_nonzero(abs(salient - 0.5) < 0.4) / (np.count_nonzero(salient > 0.5) + 100)
        return [
            self._mean(salient, self.outline),
            salient[self.click] if self.click else 0,
            self._mean(salient, self.inside) * (self.area - 1) / (salient.sum() + 1),
            doubt**0.5,
        ]

    def _colour(self) -> list[float]:
        view = self.candidates.view
        colours = view.colours[self.box.window]
        mean, spread = (
            each.ravel() for each in cv2.meanStdDev(colours, mask=self.inside.view("B"))
        )
        oddness = np.abs(view.colours[self.click] - mean) / (spread + 4) if self.click else 0
        edges = (self._mean(view.edges, mask) for mask in (self.outline, self.inside))
        return [*edges, np.log1p(spread.mean()), np.log1p(np.max(oddness))]

    def _misfit(self) -> float:
        """How far the part's sides lie from those of the user's box."""
        if self.candidates.box is None:
            return 0
        wanted = self.candidates.view.rough.window(self.candidates.box)
        apart = np.subtract(bounds(self.outcome.part), wanted) / np.tile(wanted.size, 2)
        return float(np.abs(apart).mean() ** 0.5)
