"""Scoring held-out maps, and choosing the threshold and refinement by those scores."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import Bools, Floats

THRESHOLDS = np.linspace(0.05, 0.95, 19).round(2)
NEGLIGIBLE_DICE = 0.002


def dice_curve(saliency: Floats, mask: Bools) -> Floats:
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
    def best_for(cls, dice_sums: Floats, count: int) -> "Choice":
        """From the sum of `count` pairs of curves, plain and refined. Ties go to plainness."""
        curves = dice_sums / max(count, 1)
        good = curves >= curves.max(axis=1, keepdims=True) - NEGLIGIBLE_DICE
        plain, refined = np.where(good, np.abs(THRESHOLDS - 0.5), 1).argmin(axis=1).tolist()
        return cls(bool(curves[1, refined] > curves[0, plain] + NEGLIGIBLE_DICE), (plain, refined))

    def threshold(self, refined: bool) -> float:
        return float(THRESHOLDS[self.levels[refined]])

    def dice(self, curves: Floats) -> float:
        return float(curves[int(self.refines), self.levels[self.refines]])
