from pathlib import Path

import numpy as np
from PIL import Image


def test_namesakes_get_back_the_masks_that_detect_wrote_for_them(popout_command, save, disc):
    save(disc[0], "card1/a.jpg", "card1/b.jpg")
    save(disc[0][:, ::-1], "card2/a.jpg")
    photos = ("detect", "card1", "card2", "--mask")
    assert popout_command(*photos, "-o", "masks", "--method", "ft")[0] == 0
    assert popout_command(*photos, "-o", "again", "--masks", "masks")[0] == 0
    for name in ("card1/a.jpg.png", "card2/a.jpg.png", "b.png"):
        assert np.array_equal(*(Image.open(Path(each, name)) for each in ("masks", "again")))
