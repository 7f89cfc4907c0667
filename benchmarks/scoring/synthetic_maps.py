"""Seeded maps and masks, on which the tests hold popout to PySODMetrics' recorded scores."""

import numpy as np
from scipy.ndimage import gaussian_filter

from popout.arrays import BoolArray, UInt8Array

SHAPE = (96, 128)


def synthetic_sets() -> dict[str, tuple[list[UInt8Array], list[BoolArray]]]:
    # NumPy promises the same stream for ever only from this generator.
    random = np.random.RandomState(0)

    def clouds() -> np.ndarray:
        values = gaussian_filter(random.rand(*SHAPE), 8)
        return (values - values.min()) / np.ptp(values)

    masks = [clouds() > 0.65 for _ in range(4)]
    soft = [gaussian_filter(mask * 1.0, 3) for mask in masks]
    noisy = [0.5 * values + 0.3 * clouds() + 0.2 * random.rand(*SHAPE) for values in soft]
    sets = {
        "blurred": (soft, masks),
        "noisy": (noisy, masks),
        "faint": ([0.2 + 0.15 * values for values in noisy], masks),
        "binary": ([np.roll(mask, 5, axis=1) for mask in masks], masks),
        "inverted": ([1 - values for values in noisy], masks),
        "black map": ([np.zeros(SHAPE)] * 4, masks),
        "empty mask": (noisy, [np.zeros(SHAPE, bool)] * 4),
        "full mask": (noisy, [np.ones(SHAPE, bool)] * 4),
    }
    return {
        name: ([np.rint(values * 255.0).astype(np.uint8) for values in maps], truths)
        for name, (maps, truths) in sets.items()
    }
