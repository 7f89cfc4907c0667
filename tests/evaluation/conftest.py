import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from popout.cli import main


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


@pytest.fixture
def popout_command(capsys):
    """Runs `popout`; gives its status, output and errors."""

    def ran(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(list(arguments))
        return ended.value.code, *capsys.readouterr()

    return ran


@pytest.fixture
def small_set(save, disc):
    """Three photos in set/images, with their masks in set/masks."""
    for turn, name in enumerate("abc"):
        photo, mask = (np.rot90(picture[: 120 - 20 * turn], turn) for picture in disc)
        save(photo, f"set/images/{name}.jpg")
        save(np.roll(mask, 4 * turn), f"set/masks/{name}.png")
    return "set/images", "set/masks"
