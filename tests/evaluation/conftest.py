import numpy as np
import pytest
from PIL import Image
from scipy import ndimage


@pytest.fixture
def mask(disc):
    return disc[1]


@pytest.fixture
def saliency(mask):
    """A fair 8-bit map of the disc."""
    return ndimage.gaussian_filter(np.roll(mask, 6, axis=1) * np.uint8(255), 4)


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves a picture under any number of names, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def saved(picture, *names):
        image = Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            image.save(name, quality=95)

    return saved
