"""How well two masks agree. Two empty ones agree wholly."""

import numpy as np

from popout.arrays import BoolArray


def iou(found: BoolArray, true: BoolArray) -> float:
    either = np.count_nonzero(found | true)
    return np.count_nonzero(found & true) / either if either else 1


def dice(found: BoolArray, true: BoolArray) -> float:
    shared = iou(found, true)
    return 2 * shared / (1 + shared)
