import cv2
import numpy as np
import pytest

from tests.subjects import with_map


@pytest.fixture(scope="session")
def subject_of():
    """Makes the result of a perfect method on a photo of white shapes on grainy grey."""

    def make(mask):
        grain = np.random.default_rng(0).integers(60, 70, (*mask.shape, 3), np.uint8)
        photo = np.where(mask[..., None] > 0, np.uint8(240), grain)
        return with_map(photo, mask.astype(np.float32))

    return make


@pytest.fixture(scope="session")
def star():
    """A grainy 640x480 composite of an orange star on blue, its alpha, and a coarse map of it."""
    rows, columns = np.mgrid[:480, :640] - np.array([240, 330])[:, None, None]
    inside = 150 + 30 * np.cos(7 * np.arctan2(rows, columns)) - np.hypot(rows, columns)
    alpha = (inside / 3 + 0.5).clip(0, 1).astype(np.float32)
    blue = np.dstack([20 + 0 * rows, 90 + rows / 8, 200 + columns / 8])
    photo = alpha[..., None] * (230, 120, 30) + (1 - alpha[..., None]) * blue
    photo += np.random.default_rng(0).normal(0, 2, photo.shape)
    coarse = cv2.GaussianBlur(
        cv2.resize(alpha, (160, 120), interpolation=cv2.INTER_AREA), (0, 0), 1
    )
    return photo.clip(0, 255).astype(np.uint8), alpha, coarse
