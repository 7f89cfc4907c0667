"""Every measure of one map against its mask."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray, UInt8Array
from popout.errors import InputError
from popout.evaluation.measures.histograms import (
    LEVELS,
    Counts,
    Doubles,
    LevelHistograms,
    confusion,
    f_measure,
    level_histograms,
)
from popout.evaluation.measures.s_measure import s_measure
from popout.evaluation.measures.segments import segment_measures
from popout.evaluation.measures.weighted_f import weighted_f
from popout.io.depth import to_bytes

_ADAPTIVE, _HALF = LEVELS, LEVELS + 1


@dataclass(frozen=True)
class MapScores:
    """The scores of one map, as `score_map` gives them.

    Attributes
    ----------
    measures : dict of float
        Those that need no choice of threshold. A set's score is the mean of its maps'.
    curves : dict of arrays
        `precision`, `recall`, `f` and `e` of the pixels at or above each level from 0 to 255.
    empty_mask : bool
        Whether the mask has no subject.

    Examples
    --------
    >>> import numpy as np
    >>> scores = score_map(np.float32([[0, 1]]), np.array([[False, True]]))
    >>> scores.measures["iou"], scores.curves["f"].shape, scores.empty_mask
    (1.0, (256,), False)
    """

    measures: dict[str, float]
    curves: dict[str, Doubles]
    empty_mask: bool


def score_map(
    saliency: FloatArray | UInt8Array, mask: BoolArray, segments: IntArray | None = None
) -> MapScores:
    """Score one map against its mask.

    Parameters
    ----------
    saliency : HxW array of uint8, or of floats in 0..1
        It is rounded to 8 bits, as in a file, and then stretched.
    mask : HxW array of bool
    segments : HxW array of int32, optional
        Labels numbered from 0 without gaps, which add the per-segment measures.

    Returns
    -------
    MapScores

    Raises
    ------
    InputError
        If the map is not finite, or the mask is not boolean or has another shape.

    Examples
    --------
    >>> import numpy as np
    >>> mask = np.array([[False, False, True, True]])
    >>> score_map(np.float32([[0, 1, 1, 1]]), mask).measures["mae"]
    0.25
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
    histograms = level_histograms(levels, mask)
    counts, values = histograms.counts, histograms.values
    stretched = np.asarray(cv2.LUT(levels, values.astype(np.float32)), np.float32)
    cuts = confusion(counts, _lowest_levels_kept(histograms))
    precision, recall = cuts.precision, cuts.recall
    by_cut = {
        "precision": precision,
        "recall": recall,
        "f": f_measure(precision, recall),
        "e": cuts.e_measure,
    }
    measures = {
        "mae": float((counts[0] @ values + counts[1] @ (1 - values)) / mask.size),
        "s_measure": s_measure(histograms),
        "weighted_f": weighted_f(stretched, mask),
        "iou": float(cuts.iou[_HALF]),
        "dice": float(cuts.dice[_HALF]),
        **{f"adaptive_{name}": float(scores[_ADAPTIVE]) for name, scores in by_cut.items()},
    }
    if segments is not None:
        measures |= segment_measures(stretched, mask, segments, 2 * histograms.mean)
    curves = {name: scores[:LEVELS] for name, scores in by_cut.items()}
    return MapScores(measures, curves, empty_mask=not cuts.objects)


def _lowest_levels_kept(histograms: LevelHistograms) -> Counts:
    """By each threshold from 0 to 255, then by the adaptive one, then by the cut above half."""
    values = histograms.values
    fixed = np.searchsorted(values * (LEVELS - 1), np.arange(LEVELS))
    adaptive = np.searchsorted(values, min(2 * histograms.mean, 1))
    return np.append(fixed, (adaptive, np.searchsorted(values, 0.5, side="right")))
