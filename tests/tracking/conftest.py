"""Small clips with known masks: patterned discs that move over a textured ground."""

import cv2
import numpy as np
import pytest

HEIGHT, WIDTH, RADIUS = 120, 200, 20
RED, BLUE, GREEN = (210, 50, 40), (40, 70, 215), (70, 125, 80)


class Studio:
    def __init__(self):
        self._random = np.random.default_rng(0)

    def texture(self, colour, width=WIDTH, contrast=14):
        blotches = self._random.normal(0, contrast, (HEIGHT // 5, width // 5, 1))
        return (
            cv2.resize(blotches, (width, HEIGHT), interpolation=cv2.INTER_CUBIC)[..., None] + colour
        )

    def shot(self, picture):
        return (picture + self._random.normal(0, 2, picture.shape)).clip(0, 255).astype(np.uint8)

    def clip(self, *paths, colours=(RED, BLUE), ground=GREEN, post=None):
        """Frames, and each disc's visible masks. Later discs are in front, and so is the post."""
        behind, skins = (
            self.texture(ground),
            [self.texture(one) for one in (*colours, (90, 80, 70))],
        )
        rows, columns = np.mgrid[:HEIGHT, :WIDTH]
        frames, labels = [], []
        for places in zip(*paths, strict=True):
            picture, label = behind.copy(), np.zeros((HEIGHT, WIDTH), int)
            for number, (x, y) in enumerate(places):
                inside = np.hypot(rows - y, columns - x) < RADIUS
                picture[inside] = np.roll(skins[number], (y, x), (0, 1))[inside]
                label[inside] = number + 1
            if post:
                picture[:, post], label[:, post] = skins[-1][:, post], 0
            frames.append(self.shot(picture))
            labels.append(label)
        return frames, [np.equal(labels, number + 1) for number in range(len(paths))]


@pytest.fixture
def studio():
    return Studio()
