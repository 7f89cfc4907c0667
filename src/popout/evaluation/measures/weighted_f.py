"""The weighted F-measure (Margolin, Zelnik-Manor and Tal 2014)."""

import math

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray, UInt8Array
from popout.evaluation.measures.histograms import f_measure, ratio
from popout.kernel import kernel

BLUR_RADIUS = 3
BLUR_SIGMA = 5.0
HALVING_DISTANCE = 5.0

# Further out a weight is 2 to the last bit, and its exponential would be slow to underflow.
_FAR = 30 * HALVING_DISTANCE
# The blur reads only background within its window's corner, so no other needs its nearest object.
_REACH = math.hypot(BLUR_RADIUS, BLUR_RADIUS) + 0.01
_STEPS = range(-int(_REACH), int(_REACH) + 1)
_NEAREST_FIRST = np.array(
    sorted(((y, x) for x in _STEPS for y in _STEPS), key=lambda step: math.hypot(*step)), np.int32
)


def weighted_f(saliency: FloatArray, mask: BoolArray) -> float:
    """F with beta = 1, of errors weighted by their neighbours and their distance from the mask."""
    area = np.count_nonzero(mask)
    if not area:
        return 0.0
    background = (~mask).view(np.uint8)
    distances = _distances_to_object(background)
    hits = area - _misses(saliency, mask, distances)
    # In place, here and below: a mask may have tens of megapixels.
    weights = distances.clip(max=_FAR, out=distances)
    weights *= np.float32(math.log(0.5) / HALVING_DISTANCE)
    np.subtract(2, np.exp(weights, out=weights), out=weights)
    weights *= background
    false_alarms = np.multiply(weights, saliency, out=weights).sum()
    return float(f_measure(ratio(hits, hits + false_alarms), hits / area, beta_squared=1))


def _distances_to_object(background: UInt8Array) -> FloatArray:
    rough = cv2.distanceTransform(background, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    distances = np.asarray(rough, np.float32)
    # OpenCV's last digit varies from call to call, but the squares are whole numbers.
    for step in (np.square, np.rint, np.sqrt):
        step(distances, out=distances)
    return distances


def _misses(saliency: FloatArray, mask: BoolArray, distances: FloatArray) -> float:
    """The object's error, lowered at each pixel to the mean error around it."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[
        max(top - BLUR_RADIUS, 0) : top + height + BLUR_RADIUS,
        max(left - BLUR_RADIUS, 0) : left + width + BLUR_RADIUS,
    ]
    errors = 1 - saliency[box]
    _extend_outwards(errors, distances[box].copy(), _NEAREST_FIRST)
    window = (2 * BLUR_RADIUS + 1,) * 2
    around = cv2.GaussianBlur(errors, window, BLUR_SIGMA, borderType=cv2.BORDER_CONSTANT)
    np.minimum(errors, around, out=errors)
    return float(np.multiply(errors, mask[box], out=errors).sum())


@kernel
def _extend_outwards(errors: FloatArray, distances: FloatArray, steps: IntArray) -> None:
    """Gives the background next to the object the error of the nearest object pixel."""
    height, width = errors.shape
    for y in range(height):
        for x in range(width):
            if 0 < distances[y, x] < _REACH:
                for step in range(len(steps)):
                    row, column = y + steps[step, 0], x + steps[step, 1]
                    if 0 <= row < height and 0 <= column < width and distances[row, column] == 0:
                        errors[y, x] = errors[row, column]
                        break
