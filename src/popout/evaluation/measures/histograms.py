"""One pass over a map and its mask, and the measures of its cuts, which follow from that."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from popout.arrays import BoolArray, UInt8Array
from popout.kernel import kernel

LEVELS = 256
Doubles = NDArray[np.float64]
Counts = NDArray[np.int64]
BETA_SQUARED = 0.3


@dataclass(frozen=True)
class LevelHistograms:
    """How many pixels have each grey level."""

    by_quadrant: Counts
    """Shape (4, 2, 256): the quadrants around the mask's centroid; background, object; level."""
    counts: Counts
    """Shape (2, 256): the same for the whole picture."""
    values: Doubles
    """Each level's saliency once the map is stretched to 0..1. A flat map keeps its value."""

    @property
    def mean(self) -> float:
        return float(self.counts.sum(axis=0) @ self.values / self.counts.sum())


def level_histograms(levels: UInt8Array, mask: BoolArray) -> LevelHistograms:
    by_quadrant = np.zeros((4, 2, LEVELS), np.int64)
    truth = mask.view(np.uint8)
    _count(levels, truth, *_past_centroid(truth), by_quadrant)
    counts = by_quadrant.sum(axis=0)
    # Scaled first and stretched after, as is usual, so that ties with a threshold round alike.
    values = np.arange(LEVELS) / (LEVELS - 1)
    low, high = values[counts.any(axis=0)][[0, -1]]
    if low < high:
        values = ((values - low) / (high - low)).clip(0, 1)
    return LevelHistograms(by_quadrant, counts, values)


def _past_centroid(truth: UInt8Array) -> tuple[int, int]:
    """The first row below the centroid's, and the first column to the right of it."""
    moments = cv2.moments(truth)
    area = max(moments["m00"], 1)
    return round(moments["m01"] / area) + 1, round(moments["m10"] / area) + 1


@kernel
def _count(levels: UInt8Array, truth: UInt8Array, row: int, column: int, counts: Counts) -> None:
    for y in range(levels.shape[0]):
        for x in range(levels.shape[1]):
            counts[2 * (y >= row) + (x >= column), truth[y, x], levels[y, x]] += 1


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Doubles:
    """The quotient, with 0/0 as 0."""
    return np.divide(numerator, np.where(np.equal(denominator, 0), 1, denominator))


def f_measure(
    precision: ArrayLike, recall: ArrayLike, beta_squared: float = BETA_SQUARED
) -> Doubles:
    precision, recall = np.asarray(precision), np.asarray(recall)
    return ratio((1 + beta_squared) * precision * recall, beta_squared * precision + recall)


@dataclass(frozen=True)
class Confusion:
    """Pixel counts, with an entry for each cut of one map."""

    hits: Counts
    false_alarms: Counts
    objects: int
    background: int

    @property
    def precision(self) -> Doubles:
        return ratio(self.hits, self.hits + self.false_alarms)

    @property
    def recall(self) -> Doubles:
        return ratio(self.hits, self.objects)

    @property
    def iou(self) -> Doubles:
        return ratio(self.hits, self.objects + self.false_alarms)

    @property
    def dice(self) -> Doubles:
        return ratio(2 * self.hits, self.objects + self.hits + self.false_alarms)

    @property
    def e_measure(self) -> Doubles:
        """Enhanced alignment (Fan et al. 2018), of which a binary pair has only four values."""
        pixels = self.objects + self.background
        chosen = (self.hits + self.false_alarms) / pixels
        # A mask without contrast aligns with nothing, so the share of right pixels stands in.
        if not self.objects or not self.background:
            return chosen if self.objects else 1 - chosen
        total = np.zeros(chosen.shape)
        for in_map, in_mask, count in (
            (1, 1, self.hits),
            (1, 0, self.false_alarms),
            (0, 1, self.objects - self.hits),
            (0, 0, self.background - self.false_alarms),
        ):
            map_bias, mask_bias = in_map - chosen, in_mask - self.objects / pixels
            alignment = 2 * map_bias * mask_bias / (map_bias**2 + mask_bias**2)
            total += count * (1 + alignment) ** 2 / 4
        return total / pixels


def confusion(counts: Counts, lowest_kept: Counts) -> Confusion:
    """The cuts that keep each of the given levels and those above it.

    `counts` holds the background's and the object's pixels by level.
    """
    below = np.zeros((2, counts.shape[1] + 1), np.int64)
    np.cumsum(counts, axis=1, out=below[:, 1:])
    false_alarms, hits = below[:, -1:] - below[:, lowest_kept]
    return Confusion(hits, false_alarms, int(below[1, -1]), int(below[0, -1]))
