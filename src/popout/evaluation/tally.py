"""One pass over a map and its mask, from which every measure but weighted F follows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import Bools, Bytes
from popout.kernel import kernel

LEVELS = 256
Doubles = NDArray[np.float64]
Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Tally:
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


def tally(levels: Bytes, mask: Bools) -> Tally:
    by_quadrant = np.zeros((4, 2, LEVELS), np.int64)
    truth = mask.view(np.uint8)
    _count(levels, truth, *_past_centroid(truth), by_quadrant)
    counts = by_quadrant.sum(axis=0)
    # Scaled first and stretched after, as is usual, so that ties with a threshold round alike.
    values = np.arange(LEVELS) / (LEVELS - 1)
    low, high = values[counts.any(axis=0)][[0, -1]]
    if low < high:
        values = ((values - low) / (high - low)).clip(0, 1)
    return Tally(by_quadrant, counts, values)


def _past_centroid(truth: Bytes) -> tuple[int, int]:
    """The first row below the centroid's, and the first column to the right of it."""
    moments = cv2.moments(truth)
    area = max(moments["m00"], 1)
    return round(moments["m01"] / area) + 1, round(moments["m10"] / area) + 1


@kernel
def _count(levels: Bytes, truth: Bytes, row: int, column: int, counts: Counts) -> None:
    for y in range(levels.shape[0]):
        for x in range(levels.shape[1]):
            counts[2 * (y >= row) + (x >= column), truth[y, x], levels[y, x]] += 1
