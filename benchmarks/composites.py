"""Large test photos: enlargements with grain, and composites whose alpha is known."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import Bools, Bytes
from popout.outputs.filling import spread

GRAIN_LEVELS = 3
SUPERSAMPLING = 2


@dataclass(frozen=True)
class Composite:
    photo: Bytes
    alpha: Bytes
    foreground: Bytes


def with_grain(rgb: Bytes, random: np.random.Generator) -> Bytes:
    grain = random.standard_normal(rgb.shape[:2], np.float32) * GRAIN_LEVELS
    return cv2.add(rgb, cv2.merge([np.rint(grain).astype(np.int8)] * 3), dtype=cv2.CV_8U)


def enlarged(rgb: Bytes, megapixels: float, random: np.random.Generator) -> Bytes:
    scale = (megapixels * 1e6 / (rgb.shape[0] * rgb.shape[1])) ** 0.5
    large = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    return with_grain(large, random)


def without_subject(rgb: Bytes, mask: Bools) -> Bytes:
    """Scenery that offers no second subject: the photo with its own painted out."""
    hole = cv2.dilate(mask.view(np.uint8), np.ones((9, 9), np.uint8)) > 0
    return np.where(hole[..., None], spread(rgb, ~hole).astype(np.uint8), rgb)


def composite(
    rgb: Bytes, mask: Bools, scenery: Bytes, scale: int, edge: str, random: np.random.Generator
) -> Composite:
    """A photo's subject, enlarged, on other scenery. Its `edge` is sharp, soft or hairy."""
    size = (mask.shape[1] * scale, mask.shape[0] * scale)
    # The outermost pixels of a drawn mask hold some of the old background.
    core = cv2.erode(mask.astype(np.float32), np.ones((3, 3)))
    fine = (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING)
    shape = cv2.resize(cv2.GaussianBlur(core, (0, 0), 0.8), fine, interpolation=cv2.INTER_CUBIC)
    shape = (shape > 0.5).astype(np.uint8) * 255
    inner = cv2.erode(core, np.ones((3, 3)))
    coverage = cv2.GaussianBlur(inner, (0, 0), 3)[..., None]
    continued = cv2.GaussianBlur(rgb * inner[..., None], (0, 0), 3) / coverage.clip(1e-12)
    colours = np.where((core[..., None] > 0) | (coverage < 1e-6), rgb, continued)
    foreground = cv2.resize(colours.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    if edge == "hairy":
        _grow_hair(shape, scale * SUPERSAMPLING, random)
    alpha = cv2.resize(shape, size, interpolation=cv2.INTER_AREA)
    alpha = cv2.GaussianBlur(alpha, (0, 0), scale / 2 if edge == "soft" else 0.6)
    background = cv2.resize(scenery, size, interpolation=cv2.INTER_CUBIC)
    opacity = alpha / np.float32(255)
    photo = cv2.blendLinear(foreground, background, opacity, 1 - opacity)
    return Composite(with_grain(photo, random), alpha, foreground)


def _grow_hair(shape: Bytes, unit: int, random: np.random.Generator) -> None:
    for contour in cv2.findContours(shape, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        points = contour[:, 0].astype(float)
        along = np.roll(points, -unit, axis=0) - np.roll(points, unit, axis=0)
        outwards = np.arctan2(along[:, 0], -along[:, 1])
        for index in random.choice(len(points), len(points) // (2 * unit)):
            angle = outwards[index] + random.normal(0, 0.4)
            root = points[index]
            tip = root + random.uniform(1, 5) * unit * np.array([np.cos(angle), np.sin(angle)])
            cv2.line(shape, root.astype(int), tip.astype(int), 255, max(1, unit // 3))
