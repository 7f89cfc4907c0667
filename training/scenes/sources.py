"""Real subjects, textures and backgrounds, taken from labelled photos."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized, with_long_side
from training.duts import Pair
from training.scenes.drawing import Layer, Random, blurred, layer_of, noise, pick, scaled

TRIES = 12


def unit_levels(picture: UInt8Array) -> FloatArray:
    return picture * np.float32(1 / 255)


def _tiled(piece: UInt8Array, shape: tuple[int, int]) -> FloatArray:
    down, across = (max(0, want - have) for want, have in zip(shape, piece.shape, strict=False))
    tiled = cv2.copyMakeBorder(piece, 0, down, 0, across, cv2.BORDER_REFLECT)
    return unit_levels(tiled[: shape[0], : shape[1]])


@dataclass(frozen=True)
class Sources:
    photos: list[Pair]
    people: list[Pair]
    products: list[Pair]

    def picture(self, random: Random, shape: tuple[int, int]) -> FloatArray:
        """A whole photo with its subject, as it might be printed on something."""
        return unit_levels(resized(pick(random, self.photos).load()[0], shape[::-1]))

    def texture(self, random: Random, shape: tuple[int, int]) -> FloatArray:
        """The middle of a subject at its own sharpness: fur, cloth, paint or skin."""
        photo, mask = pick(random, self.photos).load()
        inside = np.pad(mask[::4, ::4] > 127, 1).view(np.uint8)
        _, depth, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(inside, cv2.DIST_C, 3))
        reach = max(int(depth) * 4 - 4, 8)
        top, left = (max(0, 4 * at - 4 - reach) for at in (y, x))
        return _tiled(photo[top : top + 2 * reach, left : left + 2 * reach], shape)

    def background(self, random: Random, shape: tuple[int, int], zoom: float) -> FloatArray:
        """The widest strip beside a photo's subject, mirrored to fill the shape."""
        strips = []
        for _ in range(2):
            photo, mask = pick(random, self.photos).load()
            left, top, width, height = cv2.boundingRect(mask)
            strips += [photo[:top], photo[top + height :], photo[:, :left]]
            strips += [photo[:, left + width :], photo[:8, :8]]
        strip = max(strips, key=lambda strip: min(strip.shape[:2]))
        return _tiled(with_long_side(strip, zoom * max(strip.shape)), shape)

    def subject(self, random: Random, pairs: list[Pair], side: int) -> Layer:
        """A subject on a square layer, where any edge that its photo cut is the layer's bottom."""
        for _ in range(TRIES):
            photo, mask = pick(random, pairs).load()
            left, top, width, height = cv2.boundingRect((mask > 127).view(np.uint8))
            is_cut = mask[0].mean() + mask[:, 0].mean() + mask[:, -1].mean() > 25
            if not is_cut and max(width, height) * 1.9 > side:
                break
        window = np.s_[top : top + max(height, 1), left : left + max(width, 1)]
        photo, mask = (with_long_side(one[window], 0.84 * side) for one in (photo, mask))
        height, width = mask.shape
        top = side - height if mask[-1].mean() > 60 else (side - height) // 2
        left = (side - width) // 2
        border = (top, side - height - top, left, side - width - left, cv2.BORDER_CONSTANT)
        photo, mask = (unit_levels(cv2.copyMakeBorder(one, *border)) for one in (photo, mask))
        return _with_clean_edge(random, photo, mask)


def _with_clean_edge(random: Random, photo: FloatArray, mask: FloatArray) -> Layer:
    """A drawn mask takes in some background, so the edge moves inwards and takes inner colours."""
    smooth = blurred(mask, random.uniform(1.2, 2.2))
    if random.random() < 0.4:
        roughness = noise(random, mask.shape, random.uniform(2, 7)) * random.uniform(0.1, 0.5)
        smooth += roughness * smooth * (1 - smooth)
    alpha = ((smooth - 0.68) * random.uniform(3.5, 6) + 0.5).clip(0, 1)
    core = ((smooth - 0.88) * 9).clip(0, 1) + np.float32(1e-3) * smooth**4 + np.float32(1e-8)
    inner = scaled(blurred(scaled(photo, core), 2), 1 / blurred(core, 2))
    return layer_of(inner + scaled(photo - inner, core.clip(0, 1)), alpha)
