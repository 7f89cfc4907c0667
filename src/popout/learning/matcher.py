"""From windows to masks: prototypes whose masks are fitted rather than averaged."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray
from popout.features.odds import gaussian
from popout.features.pairwise import squared_distances
from popout.learning.sample import FOLDS, Sample
from popout.learning.views import View

PROTOTYPES = 1024
COMPONENTS = 192
POWER_ITERATIONS = 2
VARIANCE = 0.45
"""Of the points. The less it is, the further a prototype reaches, which helps with few examples."""
RIDGE = 1.5
ROWS_AT_ONCE = 2560
SUBJECT_SHARE = 0.15
HEAVIEST_WINDOW, HEAVIEST_EXAMPLE = 50, 4
FAINT_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class Matcher:
    """A window's mask is the sum of the prototypes' masks, each times its likeness to it."""

    projection: FloatArray
    """From descriptors to the points that are compared."""
    prototypes: FloatArray
    """Their points."""
    masks: FloatArray

    def points(self, descriptors: NDArray[np.floating]) -> FloatArray:
        return descriptors.astype(np.float32, copy=False) @ self.projection

    def likeness(self, points: FloatArray) -> FloatArray:
        return gaussian(squared_distances(points, self.prototypes), 0.5**0.5)

    def soft_masks(self, points: FloatArray) -> FloatArray:
        return np.vstack([self.likeness(points[rows]) @ self.masks for rows in _chunks(points)])


def _chunks(rows: NDArray[np.generic]) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(rows), ROWS_AT_ONCE)]


def window_sample(views: list[View], mask: FloatArray, fold: int, usual_share: float) -> Sample:
    """Every window of an example. Those on a small subject weigh more, or it would be ignored.

    `usual_share` is how much of the frame the subject covers in the examples that show it.
    """
    pieces = np.vstack([view.pieces(mask) for view in views])
    on_subject = pieces.max(axis=1) > 1e-3
    boost = np.clip(SUBJECT_SHARE / max(on_subject.mean(), 1e-9), 1, HEAVIEST_WINDOW)
    # Each wrong pixel costs an example with a small subject more of its Dice.
    smallness = usual_share / mask.mean() if mask.any() else 1
    example_weight = np.clip(smallness, 1 / HEAVIEST_EXAMPLE, HEAVIEST_EXAMPLE)
    weights = (np.where(on_subject, boost, 1) * example_weight).astype(np.float32)
    return Sample.of_example(np.vstack([view.descriptors for view in views]), pieces, weights, fold)


def faint_peak(windows: Sample) -> float:
    """The peak below which a transferred map shows nothing, judging by the true masks."""
    peaks = windows.targets.max(axis=1).astype(np.float32)
    return FAINT_SHARE * float(np.quantile(peaks[peaks >= peaks.max() / 100], 0.75)) + 1e-4


def _projection(descriptors: FloatArray, random: np.random.Generator) -> FloatArray:
    """Onto about the leading principal components, scaled to give the points their `VARIANCE`."""
    spread = descriptors.std(axis=0)
    # Half-way to equal variances: no feature drowns the rest, and dead ones stay quiet.
    scales = 1 / np.sqrt(spread + spread.mean() / 10 + 1e-6)
    rows = (descriptors - descriptors.mean(axis=0)) * scales
    axes = random.standard_normal((len(scales), COMPONENTS), np.float32)
    for _ in range(POWER_ITERATIONS):
        axes = np.linalg.qr(rows.T @ (rows @ axes)).Q
    variance = (rows @ axes).var(axis=0).sum()
    return (scales[:, None] * axes * np.sqrt(VARIANCE / (variance + 1e-6))).astype(np.float32)


class MatcherFit:
    """Kernel ridge regression on a subset of the windows (Nystrom's method).

    Its sums are kept by fold, so leaving one out costs only another solve.
    """

    def __init__(self, windows: Sample, random: np.random.Generator) -> None:
        chosen = windows.thinned(PROTOTYPES, random)
        descriptors = chosen.inputs.astype(np.float32)
        projection = _projection(descriptors, random)
        masks = np.zeros(chosen.targets.shape, np.float32)
        self._blank = blank = Matcher(projection, descriptors @ projection, masks)
        self._folds = chosen.folds
        penalty = RIDGE * blank.likeness(blank.prototypes) + 0.01 * np.eye(len(chosen))
        self._grams = np.zeros((FOLDS, *penalty.shape))
        self._moments = np.zeros((FOLDS, *masks.shape))
        for fold in range(FOLDS):
            members = np.flatnonzero(windows.folds == fold)
            for chunk in _chunks(members):
                rows = members[chunk]
                weights = windows.weights[rows]
                likeness = blank.likeness(blank.points(windows.inputs[rows]))
                self._moments[fold] += likeness.T @ (windows.targets[rows] * weights[:, None])
                # Products about the mean lose far less to float32's rounding.
                mean = weights @ likeness / weights.sum()
                likeness -= mean
                likeness *= np.sqrt(weights[:, None])
                self._grams[fold] += likeness.T @ likeness
                self._grams[fold] += np.outer(mean.astype(float) * weights.sum(), mean)
        self._system = self._grams.sum(axis=0) + penalty

    def matcher(self, without_fold: int | None = None) -> Matcher:
        left_out, usable = np.arange(FOLDS) == without_fold, self._folds != without_fold
        system = (self._system - self._grams[left_out].sum(axis=0))[np.ix_(usable, usable)]
        masks = np.zeros_like(self._blank.masks)
        masks[usable] = np.linalg.solve(system, self._moments[~left_out].sum(axis=0)[usable])
        return replace(self._blank, masks=masks)
