"""Scoring held-out maps, and what follows from that: threshold, refinement and confidence."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.learning.sample import Sample
from popout.outputs.confidence import DOUBTFUL_BELOW

THRESHOLDS = np.linspace(0.05, 0.95, 19).round(2)
NEGLIGIBLE_DICE = 0.002
DICE_PER_CERTAINTY = 1.6
"""The slope over 142 held-out examples of six models: cracks, polyps and four DUTS-TR classes."""
BAD_SHORTFALL, BAD_DICE = 0.1, 0.4
_LEAST_CONFIDENCE = 0.01  # 0 says that nothing was found.


def dice_curve(saliency: FloatArray, mask: BoolArray) -> FloatArray:
    """Dice at each of `THRESHOLDS`. Finding nothing where there is nothing scores 1."""
    inside = saliency[mask]
    hits, found = (
        np.array([np.count_nonzero(values > np.float32(cut)) for cut in THRESHOLDS])
        for values in (inside, saliency)
    )
    sizes = found + len(inside)
    return np.where(sizes, 2 * hits / sizes.clip(1), 1).astype(np.float32)


@dataclass(frozen=True)
class Choice:
    """Whether to refine, and the index of the best threshold without and with refinement."""

    refines: bool
    levels: tuple[int, int]

    @classmethod
    def best_for(cls, dice_sums: FloatArray, count: int) -> "Choice":
        """From the sum of `count` pairs of curves, plain and refined. Ties go to plainness."""
        curves = dice_sums / max(count, 1)
        good = curves >= curves.max(axis=1, keepdims=True) - NEGLIGIBLE_DICE
        plain, refined = np.where(good, np.abs(THRESHOLDS - 0.5), 1).argmin(axis=1).tolist()
        return cls(bool(curves[1, refined] > curves[0, plain] + NEGLIGIBLE_DICE), (plain, refined))

    def threshold(self, refined: bool) -> float:
        return float(THRESHOLDS[self.levels[refined]])

    def dice(self, curves: FloatArray) -> float:
        return float(curves[int(self.refines), self.levels[self.refines]])


def certainty(saliency: FloatArray, threshold: float) -> float:
    """The mean probability within the mask. Unlike a share of clear pixels, it suits thin lines."""
    inside = saliency[saliency > threshold]
    return float(inside.mean()) if inside.size else threshold


@dataclass(frozen=True)
class Calibration:
    """The certainty and the Dice that are usual for a model, on examples that it had not seen."""

    threshold: float
    usual_certainty: float
    usual_dice: float

    @classmethod
    def of(
        cls, pixels: Sample, probabilities: FloatArray, threshold: float, dice: float | None
    ) -> "Calibration":
        """From the held-out pixels that every model stores. Without `dice`, theirs stands in."""
        truth = pixels.targets[:, 0] > 0.5
        with_subject = (rows for rows in pixels.examples() if truth[rows].any())
        certainties = [certainty(probabilities[rows], threshold) for rows in with_subject]
        if dice is None:
            dice = float(np.interp(threshold, THRESHOLDS, dice_curve(probabilities, truth)))
        usual = float(np.median(certainties or [certainty(probabilities, threshold)]))
        return cls(threshold, usual, dice)

    def confidence(self, prior: FloatArray) -> float:
        """Doubtful where the expected Dice is well below the usual one, or poor by itself."""
        gain = certainty(prior, self.threshold) - self.usual_certainty
        expected = self.usual_dice + DICE_PER_CERTAINTY * gain
        bad = max(self.usual_dice - BAD_SHORTFALL, BAD_DICE)
        return float(np.interp(expected, (0, bad, 1), (_LEAST_CONFIDENCE, DOUBTFUL_BELOW, 1)))
