import cv2
import numpy as np
import pytest

from popout.learning import learn


def _example(seed, subject=True):
    """A striped blue square, the subject, beside a red disc that stands out more."""
    random = np.random.default_rng(seed)
    photo = np.full((96, 128, 3), (110, 130, 100), np.uint8)
    mask = np.zeros((96, 128), bool)
    square, disc = random.permutation([8, 72]) + random.integers(0, 10, 2)
    cv2.circle(photo, (int(disc) + 20, int(random.integers(25, 70))), 20, (235, 40, 30), -1)
    top = random.integers(8, 50)
    mask[top : top + 36, square : square + 36] = subject
    photo[mask] = (60, 80, 190)
    photo[mask & (np.arange(128) % 6 < 3)] //= 2
    return (photo + random.normal(0, 4, photo.shape)).clip(0, 255).astype(np.uint8), mask


@pytest.fixture(scope="session")
def example():
    return _example


@pytest.fixture(scope="session")
def examples():
    """Gives a list of photos and a list of masks for some seeds."""
    return lambda seeds: tuple(map(list, zip(*map(_example, seeds), strict=True)))


@pytest.fixture(scope="session")
def dice():
    return lambda found, truth: 2 * (found & truth).sum() / (found.sum() + truth.sum())


@pytest.fixture(scope="session")
def model(examples):
    return learn(*examples(range(4)), descriptor="compact", detail=10)
