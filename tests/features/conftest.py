import numpy as np
import pytest
from skimage import data as skimage_data

SHAPES = [(1, 1), (1, 4), (4, 1), (2, 2), (1, 37), (37, 1), (2, 90), (90, 3), (17, 23)]


@pytest.fixture(params=SHAPES, ids=lambda shape: "{}x{}".format(*shape))
def shape(request):
    """A height and width, most of them awkward."""
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def noise(shape, rng):
    return rng.integers(0, 256, (*shape, 3), np.uint8)


@pytest.fixture(scope="session")
def astronaut():
    return skimage_data.astronaut()[:480:4, ::4].copy()
