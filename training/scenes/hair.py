"""Fur, locks, curls, stray hairs and whiskers, grown from a subject in its own colours."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from training.scenes.drawing import (
    OVERSAMPLING,
    SUBPIXEL_BITS,
    Layer,
    Random,
    blurred,
    fixed_point,
    log_uniform,
    noise,
    over,
    pick,
    scaled,
)

SEGMENTS = 12
SHADES = 3


@dataclass(frozen=True)
class Coat:
    """Lengths are in pixels and angles in radians. Each is varied from subject to subject."""

    tufts: int
    strands: int
    length: float
    root_spread: float
    fan: float
    curl: float
    lean: float
    opacity: float = 1.0


FUZZ = Coat(420, 9, 5, 3, 0.6, 0.8, 0.4, 0.8)
FUR = Coat(260, 15, 14, 3, 0.22, 0.5, 0.8)
SHAG = Coat(110, 24, 32, 3.5, 0.14, 0.8, 1.0)
LOCKS = Coat(36, 39, 75, 4, 0.07, 1.1, 1.25)
CURLS = Coat(90, 12, 36, 2.5, 0.2, 5.5, 0.6)
STRAYS = Coat(40, 3, 50, 7, 0.4, 1.8, 1.0, 0.65)
WHISKERS = Coat(3, 9, 70, 4, 0.3, 0.4, 0.3, 0.9)
STYLES = (
    [FUZZ],
    [FUZZ, FUR],
    [FUR],
    [FUR, WHISKERS],
    [FUZZ, WHISKERS],
    [FUR, SHAG],
    [SHAG, STRAYS],
    [LOCKS, STRAYS],
    [LOCKS, SHAG, STRAYS],
    [CURLS, STRAYS],
    [STRAYS],
)
THICK_STYLES = (
    [FUZZ, FUR],
    [FUZZ, FUR, FUR],
    [FUR, SHAG],
    [FUR, SHAG, STRAYS],
    [LOCKS, LOCKS, STRAYS],
    [LOCKS, SHAG, STRAYS],
    [CURLS, CURLS, STRAYS],
    [FUZZ, STRAYS, STRAYS],
)


def with_hair(random: Random, subject: Layer) -> Layer:
    soft = blurred(subject, 3)
    for coat in pick(random, STYLES):
        subject = over(_grown(random, soft, coat), subject)
    return subject


def with_thick_hair(random: Random, subject: Layer) -> Layer:
    """As in a close-up: sheer layers of hair make the whole outline, which is soft and deep."""
    soft = blurred(subject, random.uniform(3, 7))
    inner = (soft[..., 3] * 3 - 2).clip(0, 1)
    subject = subject + scaled(soft - subject, 1 - inner) * random.random()
    for coat in pick(random, THICK_STYLES):
        sheer = replace(coat, tufts=2 * coat.tufts, opacity=coat.opacity * random.uniform(0.45, 1))
        subject = over(_grown(random, soft, sheer), subject)
    return subject


def _grown(random: Random, soft: Layer, coat: Coat) -> Layer:
    alpha = np.ascontiguousarray(soft[..., 3])
    shape = alpha.shape
    growing = noise(random, shape, 120) > random.uniform(-2, 0.3)
    rim = np.argwhere((alpha > 0.6) & (alpha < 0.995) & growing)
    if not len(rim):
        return np.zeros_like(soft)
    tufts = max(1, int(coat.tufts * log_uniform(random, 0.6, 1.8) * growing.mean()))
    y, x = rim[random.integers(len(rim), size=tufts)].T
    outwards = np.arctan2(*(-cv2.Sobel(alpha, cv2.CV_32F, *to)[y, x] for to in ((0, 1), (1, 0))))
    flow = np.tanh(2 * noise(random, shape, 150)[y, x]) * coat.lean
    each = (tufts, coat.strands, 1)
    along = np.linspace(0, 1, SEGMENTS)
    wave = np.sin(
        random.uniform(2, 7, (tufts, 1, 1)) * along + random.uniform(0, 7, (tufts, 1, 1))
    ).cumsum(2)
    bend = random.normal(0, 1, (tufts, 1, 1)) * along + wave / SEGMENTS
    angles = (outwards + flow + random.normal(0, 0.25, tufts))[:, None, None] + coat.curl * bend
    angles = angles + random.normal(0, coat.fan, each) + random.normal(0, coat.fan, each) * along
    length = coat.length * log_uniform(random, 0.7, 2.1) * shape[0] / 450
    lengths = length * random.uniform(0.5, 1.3, (tufts, 1, 1)) * random.uniform(0.35, 1.15, each)
    steps = np.stack([np.cos(angles), np.sin(angles)], -1) * lengths[..., None] / SEGMENTS
    roots = np.column_stack([x, y])[:, None, None] + random.normal(0, coat.root_spread, (*each, 2))
    roots -= 0.6 * coat.root_spread * np.c_[np.cos(outwards), np.sin(outwards)][:, None, None]
    strands = fixed_point(roots + steps.cumsum(2) - 2 * steps[:, :, :1])

    colours = soft[y, x, :3] / alpha[y, x, None]
    if coat is WHISKERS:
        colours[:] = pick(random, [0.9, 0.9, 0.1])
    sheen = random.uniform(0, 0.25) * (random.random() < 0.4)
    shades = 1 + random.normal(0, random.uniform(0.05, 0.25), (tufts, SHADES, 1))
    inks = (colours[:, None] * shades + sheen * random.random(shades.shape) ** 2).clip(0, 1) * 255
    canvas = np.zeros((shape[0] * OVERSAMPLING, shape[1] * OVERSAMPLING, 4), np.uint8)
    line_type, width = pick(
        random, [(cv2.LINE_AA, 1), (cv2.LINE_AA, 1), (cv2.LINE_8, 1), (cv2.LINE_8, 2)]
    )
    for tuft, tuft_inks in zip(strands, inks.tolist(), strict=True):
        for shade, ink in enumerate(tuft_inks):
            paths = list(tuft[shade::SHADES])
            cv2.polylines(canvas, paths, False, (*ink, 255), width, line_type, SUBPIXEL_BITS)
    hair = cv2.resize(canvas, shape[::-1], interpolation=cv2.INTER_AREA)
    opacity = coat.opacity * random.uniform(0.8, 1) if coat.opacity < 1 else 1
    return blurred(hair * np.float32(opacity / 255), log_uniform(random, 0.35, 1.1))
