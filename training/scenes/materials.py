"""Giving a flat shape the look of a thing: paint, metal, wood or cloth under a light."""

from typing import Literal

import cv2
import numpy as np

from popout.arrays import FloatArray
from training.scenes.drawing import (
    Layer,
    Random,
    blurred,
    colour,
    flat,
    layer_of,
    log_uniform,
    noise,
    pick,
    scaled,
)
from training.scenes.sources import Sources

Material = Literal["paint", "metal", "wood", "cloth", "texture"]
ANY: tuple[Material, ...] = ("paint", "paint", "metal", "wood", "texture")
METALS = ((0.95, 0.78, 0.42), (0.85, 0.85, 0.87), (0.92, 0.68, 0.56), (0.4, 0.4, 0.42))


def wood(random: Random, shape: tuple[int, ...]) -> FloatArray:
    tone = np.array([1, random.uniform(0.65, 0.95), 0])
    tone[2] = tone[1] ** 2.3
    grain = noise(random, shape, random.uniform(1, 3), 25) + noise(random, shape, 12, 10)
    light = 1 + grain * log_uniform(random, 0.03, 0.14)
    return scaled(flat(tone * random.uniform(0.25, 0.92), shape), light)


def _normals(coverage: FloatArray, roundness: float) -> tuple[FloatArray, FloatArray]:
    """Across and down, for a shape inflated to the given share of its greatest depth."""
    depth = cv2.distanceTransform((coverage > 0.5).view(np.uint8), cv2.DIST_L2, 5)
    radius = max(roundness * float(depth.max()), 1.0)
    depth = blurred(depth, min(0.7 + radius / 8, 3.9))
    tilt = (1 - depth / radius).clip(0, 1)
    across, down = (cv2.Sobel(depth, cv2.CV_32F, *axes, scale=-1 / 8) for axes in ((1, 0), (0, 1)))
    return across * tilt, down * tilt


def solid(random: Random, sources: Sources, coverage: FloatArray, material: Material) -> Layer:
    """Shaded by looking each normal up in a small random picture of a lit ball."""
    shape = coverage.shape
    across, down = _normals(coverage, log_uniform(random, 0.1, 1.3))
    dents = {"cloth": 0.25, "metal": 0.3}.get(material, 0.05) * random.random()
    across += dents * noise(random, shape, log_uniform(random, 4, 90), 0.4)
    down += dents * noise(random, shape, log_uniform(random, 15, 120))
    x, y = np.meshgrid(*(np.linspace(-1, 1, 32, dtype=np.float32),) * 2)
    ball = 1 + random.uniform(-0.35, 0.35) * x - random.uniform(0, 0.35) * y
    ball -= random.uniform(-0.1, 0.4) * (x * x + y * y)
    gloss = {"metal": 1.0, "paint": random.random() ** 2}.get(material, 0.05)
    reflections = noise(random, ball.shape, random.uniform(4, 10)) * gloss
    ball += 0.25 * reflections
    light, glint = (
        cv2.remap(
            table,
            15.5 * (across + 1),
            15.5 * (down + 1),
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
        for table in (ball.astype(np.float32), (reflections - 1).clip(0, 0.6))
    )
    light += noise(random, shape, random.uniform(1, 2.5)) * log_uniform(random, 0.003, 0.05)
    if material == "wood":
        albedo = wood(random, shape)
    elif material == "texture":
        albedo = sources.texture(random, shape)
    else:
        albedo = flat(pick(random, METALS) if material == "metal" else colour(random), shape)
    return layer_of((scaled(albedo, light) + cv2.merge([glint] * 3)).clip(0, 1), coverage)


def whitened(random: Random, layer: Layer) -> Layer:
    """The same thing in white, with only faint shading left."""
    alpha = layer[..., 3]
    grey = cv2.cvtColor(layer, cv2.COLOR_RGBA2GRAY) / (alpha + 1e-6)
    grey -= cv2.mean(grey, (alpha > 0.5).view(np.uint8))[0]
    light = random.uniform(0.8, 0.96) + grey * random.uniform(0.1, 0.35)
    tint = flat(1 + random.normal(0, 0.012, 3), alpha.shape)
    return layer_of(scaled(tint, light).clip(0, 1), alpha)
