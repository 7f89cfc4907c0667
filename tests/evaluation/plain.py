"""The measures pixel by pixel, as their papers print them."""

import numpy as np
from scipy import ndimage


def f_measure(chosen, mask):
    hits = (chosen & mask).sum()
    if not hits:
        return 0
    precision, recall = hits / chosen.sum(), hits / mask.sum()
    return 1.3 * precision * recall / (0.3 * precision + recall)


def e_measure(chosen, mask):
    if mask.all() or not mask.any():
        return np.mean(chosen == mask)
    a, b = chosen - chosen.mean(), mask - mask.mean()
    return np.mean((1 + 2 * a * b / (a * a + b * b)) ** 2 / 4)


def _object_score(values):
    deviation = values.std(ddof=1) if values.size > 1 else 0
    return 2 * values.mean() / (values.mean() ** 2 + 1 + deviation)


def _ssim(x, y):
    if np.ptp(x) == np.ptp(y) == 0:
        return 1
    covariance = np.mean((x - x.mean()) * (y - y.mean()))
    numerator = 4 * x.mean() * y.mean() * covariance
    return numerator and numerator / ((x.mean() ** 2 + y.mean() ** 2) * (x.var() + y.var()))


def s_measure(saliency, mask):
    if mask.all() or not mask.any():
        return 1 - np.abs(saliency - mask).mean()
    by_object = mask.mean() * _object_score(saliency[mask])
    by_object += (1 - mask.mean()) * _object_score(1 - saliency[~mask])
    row, column = np.rint(np.argwhere(mask).mean(axis=0)).astype(int) + 1
    by_region = sum(
        mask[rows, columns].size * _ssim(saliency[rows, columns], mask[rows, columns] * 1.0)
        for rows in np.s_[:row, row:]
        for columns in np.s_[:column, column:]
        if mask[rows, columns].size
    )
    return max(0, (by_object + by_region / mask.size) / 2)


def weighted_f(saliency, mask):
    if not mask.any():
        return 0
    errors = np.abs(saliency - mask)
    distances, nearest = ndimage.distance_transform_edt(~mask, return_indices=True)
    around = ndimage.gaussian_filter(errors[tuple(nearest)], 5, radius=3, mode="constant")
    weighted = np.where(mask, np.minimum(errors, around), errors * (2 - 0.5 ** (distances / 5)))
    hits = (1 - weighted[mask]).sum()
    return 2 * hits / (hits + weighted[~mask].sum() + mask.sum())
