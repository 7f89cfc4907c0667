"""The per-segment measures of the mask transfer paper, and the segments that they need."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray
from popout.evaluation.measures.histograms import f_measure, ratio
from popout.features.graph_segments import graph_segments
from popout.features.maps import resized
from popout.io.masks import MaskSource, mask_of
from popout.scene import Scene

# `bincount` copies what it is given into 16 bytes a pixel.
PIXELS_AT_ONCE = 2**20


def mask_and_segments(source: MaskSource, scene: Scene) -> tuple[BoolArray, IntArray]:
    """A photo's mask at its own size, and the photo's segments at that size."""
    mask = mask_of(scene.photo, source).pixels
    size = (mask.shape[1], mask.shape[0])
    # Labels are only ever enlarged, since shrinking could drop one.
    smaller = (min(size[0], scene.size[0]), min(size[1], scene.size[1]))
    labels = graph_segments(resized(scene.rgb, smaller), sigma=0.5, scale=50, min_size=50)
    return mask, np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT))


def segment_measures(
    saliency: FloatArray, mask: BoolArray, segments: IntArray, threshold: float
) -> dict[str, float]:
    """Of the cut that keeps the whole of each segment whose mean exceeds `threshold`."""
    count, parts = int(segments.max()) + 1, -(-mask.size // PIXELS_AT_ONCE)
    totals = np.zeros((3, count))
    bands = (np.array_split(pixels.ravel(), parts) for pixels in (segments, saliency, mask))
    for labels, values, truth in zip(*bands, strict=True):
        totals += [np.bincount(labels, weights, count) for weights in (None, values, truth)]
    areas, sums, objects = totals
    chosen = (sums / areas).astype(np.float32) > threshold
    precision, recall = ratio(objects[chosen].sum(), [areas[chosen].sum(), objects.sum()])
    return {
        "segment_precision": float(precision),
        "segment_recall": float(recall),
        "segment_f": float(f_measure(precision, recall)),
    }
