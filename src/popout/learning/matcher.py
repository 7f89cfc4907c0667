"""From windows to masks: prototypes whose masks are fitted rather than averaged."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray
from popout.features.pairwise import squared_distances
from popout.learning.sample import FOLDS, Sample
from popout.learning.views import View

PROTOTYPES = 1536
SHARPNESS = 1.0
RIDGE = 2.0
ROWS_AT_ONCE = 2048
SUBJECT_SHARE = 0.15
HEAVIEST = 50
FAINT_SHARE = 0.35


@dataclass(frozen=True, eq=False)
class Matcher:
    """A window's mask is the sum of the prototypes' masks, each times its likeness to it."""

    scales: FloatArray
    prototypes: NDArray[np.float16]
    masks: FloatArray

    def likeness(self, descriptors: NDArray[np.float16]) -> FloatArray:
        distances = squared_distances(descriptors * self.scales, self.prototypes * self.scales)
        return np.exp(-distances.clip(0, 30))

    def soft_masks(self, descriptors: NDArray[np.float16]) -> FloatArray:
        return np.vstack(
            [self.likeness(descriptors[rows]) @ self.masks for rows in _chunks(descriptors)]
        )


def _chunks(rows: NDArray[np.generic]) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(rows), ROWS_AT_ONCE)]


def window_sample(views: list[View], mask: FloatArray, fold: int) -> Sample:
    """Every window of an example. Those on a small subject weigh more, or it would be ignored."""
    pieces = np.vstack([view.pieces(mask) for view in views])
    on_subject = pieces.max(axis=1) > 1e-3
    boost = np.clip(SUBJECT_SHARE / max(on_subject.mean(), 1e-9), 1, HEAVIEST)
    weights = np.where(on_subject, boost, 1).astype(np.float32)
    return Sample.of_example(np.vstack([view.descriptors for view in views]), pieces, weights, fold)


def faint_peak(windows: Sample) -> float:
    """The peak below which a transferred map shows nothing, judging by the true masks."""
    peaks = windows.targets.max(axis=1).astype(np.float32)
    return FAINT_SHARE * float(np.quantile(peaks[peaks >= peaks.max() / 100], 0.75)) + 1e-4


class MatcherFit:
    """Kernel ridge regression on a subset of the windows (Nystrom's method).

    Its sums are kept by fold, so leaving one out costs only another solve.
    """

    def __init__(self, windows: Sample, random: np.random.Generator) -> None:
        chosen = windows.thinned(PROTOTYPES, random)
        spread = chosen.inputs.astype(np.float32).std(axis=0)
        # Half-way to equal variances: no feature drowns the rest, and dead ones stay quiet.
        scales = 1 / np.sqrt(spread + spread.mean() / 10 + 1e-6)
        scales *= np.sqrt(SHARPNESS / (np.sum((spread * scales) ** 2) + 1e-6))
        masks = np.zeros(chosen.targets.shape, np.float32)
        self._blank = Matcher(scales, chosen.inputs, masks)
        self._folds = chosen.folds
        self._penalty = RIDGE * self._blank.likeness(chosen.inputs) + 0.01 * np.eye(len(chosen))
        self._grams = np.zeros((FOLDS, *self._penalty.shape))
        self._moments = np.zeros((FOLDS, *masks.shape))
        for fold in range(FOLDS):
            members = np.flatnonzero(windows.folds == fold)
            for chunk in _chunks(members):
                rows = members[chunk]
                root = np.sqrt(windows.weights[rows, None])
                likeness = self._blank.likeness(windows.inputs[rows]) * root
                # Products about the mean lose far less to float32's rounding.
                mean = (likeness * root).sum(axis=0) / np.sum(root**2)
                centred = likeness - root * mean
                self._grams[fold] += centred.T @ centred
                self._grams[fold] += np.outer(mean.astype(float), mean) * np.sum(root**2)
                self._moments[fold] += likeness.T @ (windows.targets[rows] * root)

    def matcher(self, without_fold: int | None = None) -> Matcher:
        used, usable = np.arange(FOLDS) != without_fold, self._folds != without_fold
        system = (self._grams[used].sum(axis=0) + self._penalty)[np.ix_(usable, usable)]
        masks = np.zeros_like(self._blank.masks)
        masks[usable] = np.linalg.solve(system, self._moments[used].sum(axis=0)[usable])
        return replace(self._blank, masks=masks)
