"""Every measure of one map against its mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import Bools, Bytes, Floats, Ints
from popout.errors import InputError
from popout.evaluation.confusion import confusion, f_measure
from popout.evaluation.segments import segment_measures
from popout.evaluation.structure import s_measure
from popout.evaluation.tally import LEVELS, Counts, Doubles, Tally, tally
from popout.evaluation.weighted_f import weighted_f
from popout.io.depth import to_bytes

_ADAPTIVE, _HALF = LEVELS, LEVELS + 1


@dataclass(frozen=True)
class MapScores:
    """The scores of one map."""

    measures: dict[str, float]
    """Those that need no choice of threshold. A set's score is the mean of its maps'."""
    curves: dict[str, Doubles]
    """`precision`, `recall`, `f` and `e` of the pixels at or above each level from 0 to 255."""
    empty_mask: bool


def score_map(saliency: Floats | Bytes, mask: Bools, segments: Ints | None = None) -> MapScores:
    """Score an HxW map, uint8 or float in 0..1, against a boolean mask of its shape.

    The map is rounded to 8 bits, as in a file, and then stretched. `segments` are labels
    numbered from 0 without gaps, and add the per-segment measures.
    """
    if not np.isfinite(saliency).all():
        raise InputError("the map holds NaN or infinity")
    # Under the same name, so that a large map of floats can be freed.
    saliency = levels = np.require(to_bytes(saliency, (0, 1)), np.uint8, ["C", "W"])
    mask = np.require(mask, requirements=["C", "W"])
    if mask.dtype != bool or mask.ndim != 2 or mask.shape != levels.shape or not mask.size:
        raise InputError(
            f"a map of shape {levels.shape} needs a boolean HxW mask of that shape, "
            f"not {mask.dtype} {mask.shape}"
        )
    tallied = tally(levels, mask)
    counts, values = tallied.counts, tallied.values
    stretched = np.asarray(cv2.LUT(levels, values.astype(np.float32)), np.float32)
    cuts = confusion(counts, _lowest_levels_kept(tallied))
    precision, recall = cuts.precision, cuts.recall
    by_cut = {
        "precision": precision,
        "recall": recall,
        "f": f_measure(precision, recall),
        "e": cuts.e_measure,
    }
    measures = {
        "mae": float((counts[0] @ values + counts[1] @ (1 - values)) / mask.size),
        "s_measure": s_measure(tallied),
        "weighted_f": weighted_f(stretched, mask),
        "iou": float(cuts.iou[_HALF]),
        "dice": float(cuts.dice[_HALF]),
        **{f"adaptive_{name}": float(scores[_ADAPTIVE]) for name, scores in by_cut.items()},
    }
    if segments is not None:
        measures |= segment_measures(stretched, mask, segments, 2 * tallied.mean)
    curves = {name: scores[:LEVELS] for name, scores in by_cut.items()}
    return MapScores(measures, curves, empty_mask=not cuts.objects)


def _lowest_levels_kept(tallied: Tally) -> Counts:
    """By each threshold from 0 to 255, then by the adaptive one, then by the cut above half."""
    values = tallied.values
    fixed = np.searchsorted(values * (LEVELS - 1), np.arange(LEVELS))
    adaptive = np.searchsorted(values, min(2 * tallied.mean, 1))
    return np.append(fixed, (adaptive, np.searchsorted(values, 0.5, side="right")))
