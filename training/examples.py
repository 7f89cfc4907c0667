"""Training examples for the networks: DUTS-TR pairs, pictures of nothing, and augmentation."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from training.duts import Pair

Pixels = NDArray[np.uint8]
PAIRS_PER_BLANK = 40
BLANK_SIDE = 320


@dataclass(frozen=True)
class Blank:
    """A picture without a subject. DUTS has none, so a network would find one everywhere."""

    seed: int
    source: Pair

    def load(self) -> tuple[Pixels, Pixels]:
        random = np.random.default_rng(self.seed)
        picture = self._background(random) if self.seed % 2 else None
        if picture is None:
            picture = _synthetic_surface(random)
        return picture, np.zeros(picture.shape[:2], np.uint8)

    def _background(self, random: np.random.Generator) -> Pixels | None:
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


def _synthetic_surface(random: np.random.Generator) -> Pixels:
    """A flat colour or a gradient, sometimes with stripes or grain."""
    rows, columns = (
        np.mgrid[
            :BLANK_SIDE,
            :BLANK_SIDE,
        ][:, :, :, None]
        / BLANK_SIDE
    )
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


def random_view(random: np.random.Generator) -> NDArray[np.float32]:
    """A 2x3 map from the view to the photo, both spanning -1..1: zoom, shift, turn and flip."""
    zoom = random.uniform(0.72, 1.12) * np.exp(random.uniform(-0.1, 0.1, 2))
    angle = random.normal(0, 0.12) * (random.random() < 0.3)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shift = random.uniform(-1, 1, 2) * np.abs(1 - zoom)
    linear = turn * zoom * [random.choice([-1, 1]), 1]
    return np.column_stack([linear, shift]).astype(np.float32)


def warped(picture: Pixels, view: NDArray[np.float32], side: int) -> Pixels:
    """The square view of a picture, its border continued outwards."""
    half = np.array(picture.shape[1::-1]) / 2
    linear = view[:, :2] * half[:, None] * 2 / side
    offset = (view[:, 2] + view[:, :2].sum(1) * (1 / side - 1) + 1) * half - 0.5
    seen = cv2.warpAffine(
        picture,
        np.column_stack([linear, offset]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return np.asarray(seen, np.uint8)


def recoloured(image: Pixels, random: np.random.Generator) -> Pixels:
    """Random saturation, white balance, contrast and brightness."""
    saturation = 0.0 if random.random() < 0.05 else random.uniform(0.6, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) * np.array([0.299, 0.587, 0.114])
    contrast = random.uniform(0.75, 1.25)
    gains = contrast * random.uniform(0.95, 1.05, (3, 1))
    offset = np.full(3, 115 * (1 - contrast) + random.uniform(-25, 25))
    return np.asarray(cv2.transform(image, np.column_stack([mix * gains, offset])), np.uint8)
