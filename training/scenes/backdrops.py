"""What a subject stands in front of, and the shadows that it casts there."""

import cv2
import numpy as np

from popout.arrays import FloatArray
from training.scenes.drawing import (
    Layer,
    Pen,
    Random,
    blurred,
    colour,
    flat,
    log_uniform,
    noise,
    pick,
    scaled,
    wander,
)
from training.scenes.materials import wood
from training.scenes.sources import Sources

Shape = tuple[int, int]


def paper(random: Random, shape: Shape) -> FloatArray:
    """A flat or softly lit ground, most often white."""
    kind = random.random()
    if kind < 0.22:
        return flat((1, 1, 1), shape)
    tone = random.uniform(0.78, 1) + random.normal(0, 0.01, 3) if kind < 0.62 else colour(random)
    light = 1 + noise(random, shape, max(shape)) * log_uniform(random, 0.004, 0.09)
    return scaled(flat(tone, shape), light)


def _joints(random: Random, shape: Shape) -> FloatArray:
    """The lines between planks, bricks or tiles."""
    lines = np.zeros(shape, np.float32)
    course, width = random.integers(18, 130), random.integers(1, 4)
    length = pick(random, [course, 3 * course, max(shape)])
    for row, y in enumerate(range(random.integers(course), shape[0], course)):
        lines[y : y + width] = 1
        for x in range(row % 2 * length // 2, shape[1], length):
            lines[y : y + course, x : x + width] = 1
    return blurred(lines * (1 + 0.3 * noise(random, shape, 9)), random.uniform(0.5, 1.6))


def _surface(random: Random, sources: Sources, shape: Shape) -> FloatArray:
    kind = random.random()
    if kind < 0.4:
        return paper(random, shape)
    if kind < 0.55:
        return sources.background(random, shape, random.uniform(0.8, 1.5))
    side = max(shape)
    square = (side, side)
    if kind < 0.75:
        surface = wood(random, square)
    else:
        mottle = sum(noise(random, square, grain) * random.random() for grain in (1.3, 4, 14, 50))
        surface = scaled(paper(random, square), 1 + mottle * log_uniform(random, 0.008, 0.08))
    if random.random() < 0.55:
        surface = scaled(surface, 1 - _joints(random, square) * log_uniform(random, 0.05, 0.7))
    angle = pick(random, [0, 0, 90, random.uniform(0, 180)])
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), angle, 1)
    return cv2.warpAffine(surface, turn, shape[::-1], borderMode=cv2.BORDER_REFLECT)


def studio(random: Random, sources: Sources, shape: Shape) -> FloatArray:
    """Paper, a table top, or a wall above a floor."""
    kind = random.random()
    if kind < 0.35:
        return paper(random, shape)
    backdrop = _surface(random, sources, shape)
    if kind > 0.68:
        horizon = int(shape[0] * random.uniform(0.4, 0.85))
        floor = _surface(random, sources, shape)
        backdrop[horizon:] = cv2.resize(
            floor, (shape[1], shape[0] - horizon), interpolation=cv2.INTER_AREA
        )
        backdrop = blurred(backdrop, log_uniform(random, 0.5, 3))
    return backdrop


def outdoors(random: Random, sources: Sources, shape: Shape) -> FloatArray:
    """A real background, sharp or out of focus, at times with twigs that belong to no subject."""
    is_sharp = random.random() < 0.5
    backdrop = sources.background(
        random, shape, random.uniform(*((1, 1.6) if is_sharp else (2, 4)))
    )
    if random.random() < 0.15:
        pen = Pen(max(shape))
        for _ in range(random.integers(2, 9)):
            path = wander(random, random.random(2), random.uniform(0, 7), 1.2, random.uniform(0, 2))
            pen.line(path, log_uniform(random, 0.002, 0.012))
        twigs = blurred(pen.coverage()[: shape[0], : shape[1]], random.uniform(0.6, 2.5))
        backdrop = scaled(backdrop, 1 - twigs * random.uniform(-0.5, 0.7))
    return backdrop if is_sharp else blurred(backdrop, log_uniform(random, 0.7, 6))


def with_shadows(random: Random, backdrop: FloatArray, subject: Layer) -> FloatArray:
    """Darkened by a dropped or cast shadow, and by one of contact. Some floors also reflect."""
    alpha = np.ascontiguousarray(subject[..., 3])
    _, top, _, height = cv2.boundingRect((alpha > 0.5).view(np.uint8))
    floor, size = top + height, alpha.shape[::-1]

    def moved(picture: FloatArray, shear: float, squash: float, dx: float, dy: float) -> FloatArray:
        matrix = np.array([[1, shear, dx - shear * floor], [0, squash, dy + floor * (1 - squash)]])
        return cv2.warpAffine(picture, matrix.astype(float), size)

    if random.random() < 0.55:
        reach = log_uniform(random, 2, 22)
        shadow = moved(alpha, 0, 1, random.normal(0, reach), random.normal(reach / 2, reach / 2))
        softness = reach * log_uniform(random, 0.25, 1.2)
    else:
        shadow = moved(alpha, random.normal(0, 0.5), random.uniform(0.04, 0.4), 0, -height / 40)
        softness = log_uniform(random, 2, 16)
    light = 1 - blurred(shadow, softness) * random.uniform(0.08, 0.6)
    if random.random() < 0.6:
        contact = blurred(moved(alpha, 0, 1, 0, random.uniform(1, 6)), random.uniform(1.5, 5))
        low = np.clip((np.arange(len(alpha)) - floor) / (0.3 * height + 1) + 1, 0, 1)
        light *= 1 - contact * low[:, None] * random.uniform(0.3, 0.9)
    if random.random() < 0.12:
        fading = np.exp(-np.abs(np.arange(len(alpha)) - floor) / (0.2 * height + 1))
        gain = np.broadcast_to(fading[:, None] * random.uniform(0.1, 0.45), alpha.shape)
        mirrored = scaled(blurred(moved(subject, 0, -1, 0, 0), random.uniform(0.8, 4)), gain)
        backdrop = scaled(backdrop, 1 - mirrored[..., 3]) + mirrored[..., :3]
    return scaled(backdrop, light)
