"""The S-measure (Fan, Cheng, Liu, Li and Borji 2017), from histograms."""

import numpy as np

from popout.evaluation.measures.histograms import Counts, Doubles, LevelHistograms

OBJECT_WEIGHT = 0.5


def s_measure(histograms: LevelHistograms) -> float:
    background, objects = histograms.counts
    share = objects.sum() / histograms.counts.sum()
    if share in (0, 1):
        return histograms.mean if share else 1 - histograms.mean
    by_object = share * _object_similarity(objects, histograms.values)
    by_object += (1 - share) * _object_similarity(background, 1 - histograms.values)
    # An object in the last row or column leaves quadrants without pixels.
    by_region = sum(
        quadrant.sum() / histograms.counts.sum() * _region_similarity(quadrant, histograms.values)
        for quadrant in histograms.by_quadrant
        if quadrant.any()
    )
    return max(0.0, float(OBJECT_WEIGHT * by_object + (1 - OBJECT_WEIGHT) * by_region))


def _mean_and_scatter(histogram: Counts, values: Doubles) -> tuple[float, float]:
    """The mean, and the sum of squared deviations from it."""
    mean = histogram @ values / histogram.sum()
    return mean, histogram @ (values - mean) ** 2


def _object_similarity(histogram: Counts, values: Doubles) -> float:
    """High where the values are near 1 and even."""
    mean, scatter = _mean_and_scatter(histogram, values)
    deviation = (scatter / max(histogram.sum() - 1, 1)) ** 0.5
    return 2 * mean / (mean**2 + 1 + deviation)


def _region_similarity(counts: Counts, values: Doubles) -> float:
    """SSIM of map and mask, without its stabilising constants."""
    histogram, objects = counts.sum(axis=0), counts[1]
    if not counts.any(axis=1).all():
        # The mask is flat here, so the covariance is 0, and SSIM is 0/0 if the map is flat too.
        return float(np.count_nonzero(histogram) == 1)
    map_mean, map_scatter = _mean_and_scatter(histogram, values)
    mask_mean = objects.sum() / histogram.sum()
    mask_scatter = objects.sum() * (1 - mask_mean)
    joint_scatter = objects @ (values - map_mean)
    brightness = 2 * map_mean * mask_mean / (map_mean**2 + mask_mean**2)
    return brightness * 2 * joint_scatter / (map_scatter + mask_scatter)
