"""Pictures of nothing, which the networks learn from beside the pairs of DUTS-TR."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import UInt8Array
from training.duts import Pair

PAIRS_PER_BLANK = 40
BLANK_SIDE = 320


@dataclass(frozen=True)
class Blank:
    """A picture without a subject. DUTS has none, so a network would find one everywhere."""

    seed: int
    source: Pair

    def load(self) -> tuple[UInt8Array, UInt8Array]:
        random = np.random.default_rng(self.seed)
        picture = self._background(random) if self.seed % 2 else None
        if picture is None:
            picture = _synthetic_surface(random)
        return picture, np.zeros(picture.shape[:2], np.uint8)

    def _background(self, random: np.random.Generator) -> UInt8Array | None:
        """A small piece of the source's background, mirrored into a texture."""
        image, mask = self.source.load()
        side = min(int(random.integers(24, 72)), *mask.shape)
        for _ in range(20):
            top, left = (int(random.integers(0, length - side + 1)) for length in mask.shape)
            window = np.s_[top : top + side, left : left + side]
            if not mask[window].any():
                grow = (0, BLANK_SIDE - side)
                return np.pad(image[window], (grow, grow, (0, 0)), mode="symmetric")
        return None


def _synthetic_surface(random: np.random.Generator) -> UInt8Array:
    """A flat colour or a gradient, sometimes with stripes or grain."""
    rows, columns = np.indices((BLANK_SIDE, BLANK_SIDE))[..., None] / BLANK_SIDE
    angle = random.integers(8) * np.pi / 4 if random.random() < 0.7 else random.uniform(0, 7)
    along = rows * np.sin(angle) + columns * np.cos(angle)
    along = (along - along.min()) / np.ptp(along)
    start, end = random.uniform(-30, 285, (2, random.choice([1, 3]))).clip(0, 255)
    surface = start + (end - start) * along * (random.random() < 0.5) + np.zeros(3)
    if random.random() < 0.2:
        surface += random.uniform(5, 60) * np.sin(along * random.uniform(60, 300))
    if random.random() < 0.5:
        grain = random.normal(size=(BLANK_SIDE, BLANK_SIDE, random.choice([1, 3])))
        grain = np.atleast_3d(cv2.GaussianBlur(grain, (0, 0), random.uniform(0.3, 3)))
        surface += grain / grain.std() * random.uniform(2, 50)
    return np.asarray(surface.clip(0, 255), np.uint8)


def with_blanks(pairs: list[Pair]) -> list[Pair | Blank]:
    return [*pairs, *(Blank(*numbered) for numbered in enumerate(pairs[::PAIRS_PER_BLANK]))]
