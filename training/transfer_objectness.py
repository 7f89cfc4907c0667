"""Fits the naive Bayes model that combines the objectness cues."""

from collections.abc import Sequence

import cv2
import numpy as np

from popout.arrays import Bools, Floats
from popout.io.photo import Photo
from popout.scene import Scene
from popout.transfer.object_cues import candidates, cues
from popout.transfer.objectness import Objectness, intersection_over_union
from training.duts import Pair

BINS = 16
COVERING_OVERLAP = 0.5
SMALLEST_OBJECT = 0.003


def object_boxes(mask: Bools) -> Floats:
    """A window around each connected piece of the mask, specks apart."""
    pieces = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]
    pieces = pieces[pieces[:, cv2.CC_STAT_AREA] > SMALLEST_OBJECT * mask.size]
    corners = np.hstack([pieces[:, :2], pieces[:, :2] + pieces[:, 2:4]])
    return (corners / np.tile(mask.shape[::-1], 2)).astype(np.float32)


def positive_weights(mask: Bools) -> Floats:
    """Each object shares a weight of 1 among the candidates that cover it, so small ones count."""
    weights = np.zeros(len(candidates()), np.float32)
    for box in object_boxes(mask):
        overlaps = np.array([intersection_over_union(window, box) for window in candidates()])
        covering = overlaps > COVERING_OVERLAP
        weights += covering / max(1, covering.sum())
    return weights


def fit_objectness(pairs: Sequence[Pair]) -> Objectness:
    measured, positive = [], []
    for pair in pairs:
        rgb, mask = pair.load()
        measured.append(cues(Scene(Photo(rgb))))
        positive.append(positive_weights(mask > 127))
    weights = np.concatenate(positive)
    levels, evidence = [], []
    for cue in np.hstack(measured).round(4):
        # Bins are narrow at the top, where the windows that will be chosen lie.
        quantiles = np.quantile(cue, 1 - np.linspace(1, 0, 2 * BINS + 1) ** 2)
        edges, middles = quantiles[2:-1:2], quantiles[1::2]
        bins = np.searchsorted(edges, cue)
        objects, others = (np.bincount(bins, part, BINS) + 0.1 for part in (weights, weights == 0))
        ratios = np.log(objects / objects.sum() * others.sum() / others)
        levels.append(middles)
        # Where many windows tie, some bins are empty; their middles fall in the tie's bin.
        evidence.append(ratios[np.searchsorted(edges, middles)])
    return Objectness(np.float32(levels), np.float32(evidence))
