import numpy as np
import pytest
from scipy import ndimage


@pytest.fixture
def mask(disc):
    return disc[1]


@pytest.fixture
def saliency(mask):
    """A fair 8-bit map of the disc."""
    return ndimage.gaussian_filter(np.roll(mask, 6, axis=1) * np.uint8(255), 4)


@pytest.fixture
def small_set(save, disc):
    """Three photos in set/images, with their masks in set/masks."""
    for turn, name in enumerate("abc"):
        photo, mask = (np.rot90(picture[: 120 - 20 * turn], turn) for picture in disc)
        save(photo, f"set/images/{name}.jpg")
        save(np.roll(mask, 4 * turn), f"set/masks/{name}.png")
    return "set/images", "set/masks"
