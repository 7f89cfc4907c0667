"""Scenes with priors of many kinds, on which the default refiner is fitted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.detectors import detector_class
from popout.detectors.base import Prior
from popout.features.maps import resized, stretched
from popout.features.odds import gaussian, sigmoid
from popout.features.pieces import pieces
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.scene import Scene
from training.duts import Labelled, Pair
from training.scenes.drawing import Random, blurred, log_uniform, noise, oval, pick, wander
from training.scenes.groups import Group

PHOTO_SHARE, GROUP_SHARE = 0.52, 0.36
"""The other scenes are `Marks`."""
COLOUR_METHODS = ("ft", "ft", "ft", "lc", "hc")
REGION_METHODS = ("rc", "rc", "sf", "gs", "gc", "rbd", "hdct", "sr", "it", "transfer")
LEAST_OBJECT = 40
PUZZLES = 4


@dataclass(frozen=True)
class Marks:
    """Cracks, spots or patches on a photo. They may be faint, or have no edge at all."""

    pair: Pair
    seed: int

    def load(self) -> tuple[UInt8Array, UInt8Array]:
        random, photo = np.random.default_rng(self.seed), self.pair.load()[0]
        mask, size = np.zeros(photo.shape[:2], np.uint8), photo.shape[1::-1]
        kind, scale = random.random(), log_uniform(random, 1, 6)
        if kind < 0.4:
            for _ in range(int(log_uniform(random, 1, 40))):
                start, heading = random.uniform(0, size), random.uniform(0, 7)
                path = wander(random, start, heading, random.uniform(60, 400), random.uniform(1, 9))
                cv2.polylines(mask, [path.astype(np.int32)], False, (255,), int(scale))
        else:
            radius, count = (2 * scale, 600 / scale**2) if kind < 0.75 else (25 * scale, 3)
            for _ in range(int(log_uniform(random, 1, count))):
                radii = radius * random.uniform(0.5, 1.3, 2)
                outline = oval(random.uniform(0, size), radii, turn=random.uniform(0, 3))
                cv2.fillPoly(mask, [outline.astype(np.int32)], (255,))
        shown = blurred(mask * np.float32(pick(random, [0, 0.1, 0.3, 0.8]) / 255), scale / 2)
        photo = photo + shown[..., None] * (random.uniform(0, 255, 3).astype(np.float32) - photo)
        return photo.astype(np.uint8), mask


@dataclass(frozen=True)
class Sample:
    kind: str
    prior: FloatArray
    mask: BoolArray
    """What the prior means, which for a hint is one object among others."""


@cache
def _loaded(name: str) -> Prior:
    return detector_class(name).configured("default", {}).load(Hardware())


def _method(random: Random, scene: Scene, names: tuple[str, ...]) -> FloatArray:
    return resized(_loaded(pick(random, names))(scene), scene.size)


def _speckle(random: Random, shape: tuple[int, ...]) -> FloatArray:
    """Noise of about unit spread: white, or in grains of a few pixels."""
    if random.random() < 0.35:
        return (random.random(shape, np.float32) - 0.5) * 3.5
    return noise(random, shape, pick(random, [1, 1, 2, 4]))


def _clouds(random: Random, shape: tuple[int, ...]) -> FloatArray:
    return noise(random, shape, log_uniform(random, 10, 70))


def colour_method(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    return _method(random, scene, COLOUR_METHODS)


def region_method(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    return _method(random, scene, REGION_METHODS)


def network(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    return _method(random, scene, ("fast",))


def clean(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    """The mask, slightly blurred, and sometimes with the noise of a lossy file."""
    prior = blurred(mask.astype(np.float32), log_uniform(random, 0.4, 2.5))
    if random.random() < 0.25:
        prior += random.uniform(0, 0.02) * _speckle(random, mask.shape)
    return prior.clip(0, 1)


def blurry(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    return blurred(mask.astype(np.float32), log_uniform(random, 2.5, 12))


def unsure(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    """Errs as fitted models do: soft, with parts missed, added or left grey, and some haze."""
    doubts = _clouds(random, mask.shape) + 0.4 * noise(random, mask.shape, 6)
    log_odds = 2 * stretched(clean(random, scene, mask)) - 1 + random.uniform(0.1, 0.45) * doubts
    return sigmoid(random.uniform(2, 8) * log_odds)


def _soft_shapes(random: Random, mask: BoolArray) -> FloatArray:
    """A soft shape over each object: its own, its box or a blob, a little out of place."""
    count, _, boxes, centres = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    kind, shape = random.random(), np.zeros(mask.shape, np.float32)
    if kind < 0.5:
        shape[mask] = 1
    for index in np.argsort(-boxes[1:, 4])[: 4 * (kind >= 0.5)] + 1:
        left, top, width, height, area = boxes[index]
        if kind < 0.6:
            shape[top : top + height, left : left + width] = 1
        elif area >= LEAST_OBJECT or count == 2:
            sigma = area**0.5 * log_uniform(random, 0.25, 1) + random.uniform(0, 20)
            across, down = (
                gaussian(np.square(np.arange(side, dtype=np.float32) - np.float32(middle)), sigma)
                for side, middle in zip(mask.shape[::-1], centres[index], strict=True)
            )
            shape = np.maximum(shape, np.outer(down, across))
    sigma = log_uniform(random, 3, 30 if kind < 0.6 else 4)
    shift = np.column_stack([np.eye(2), random.normal(0, sigma / 4, 2)])
    moved = cv2.warpAffine(shape, shift, mask.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return stretched(blurred(moved, sigma))


def hint(random: Random, scene: Scene, mask: BoolArray) -> FloatArray:
    """The right place, under speckle, clouds or a weak method's map, and often cut off at 0."""
    prior = _soft_shapes(random, mask)
    if random.random() < 0.75:
        prior += log_uniform(random, 0.03, 1.5) * _speckle(random, mask.shape)
    if random.random() < 0.45:
        prior += log_uniform(random, 0.04, 0.3) * _clouds(random, mask.shape)
    if random.random() < 0.12:
        prior += random.uniform(0.3, 1) * colour_method(random, scene, mask)
    return stretched(np.maximum(prior, pick(random, [0, -0.2, -np.inf, -np.inf])))


def pattern(random: Random, shape: tuple[int, int]) -> FloatArray:
    """A clean map of blots or a net that fills the frame, and must not be taken for noise."""
    field = noise(random, shape, log_uniform(random, 5, 30), pick(random, [1, 1, 4]))
    field = pick(random, [field, np.abs(field)])
    mask = field < np.quantile(field[::4, ::4], random.uniform(0.03, 0.6))
    return blurred(mask.astype(np.float32), random.uniform(0.8, 2))


def good_maps(random: Random, pairs: list[Pair]) -> Iterator[tuple[Scene, FloatArray]]:
    """Those that are the hardest to trust: patterns, and a network's of photos that puzzle it."""
    for pair in pairs:
        photo = pair.load()[0]
        for _ in range(PUZZLES):
            top, left = random.integers(np.array(photo.shape[:2]) * 2 // 3)
            scene = Scene(Photo(np.rot90(photo[top:, left:], random.integers(4)).copy()))
            if (prior := _method(random, scene, ("fast",))).max() > 0.9:
                yield scene, prior
        yield scene, pattern(random, scene.size[::-1])


Maker = Callable[[Random, Scene, BoolArray], FloatArray]
GOOD: list[Maker] = [clean, blurry, unsure, network]


def one_object(random: Random, mask: BoolArray) -> BoolArray:
    """Any of the mask's objects, if it has several."""
    labels, areas, _ = pieces(mask)
    objects = np.flatnonzero(areas >= max(LEAST_OBJECT, mask.sum() / 50))
    return labels == random.choice(objects) if len(objects) else mask


def _planned(random: Random, source: Labelled, mask: BoolArray) -> list[tuple[Maker, BoolArray]]:
    """The same number for every scene, so that they can share a batch."""
    if isinstance(source, Marks):
        return [(maker, mask) for maker in (clean, clean, unsure, unsure, blurry)]
    methods = [(colour_method, mask), (region_method, mask), (pick(random, GOOD), mask)]
    if isinstance(source, Group):
        return [*methods, *((hint, one_object(random, mask)) for _ in range(2))]
    return [*methods, (pick(random, [colour_method, *GOOD]), mask), (hint, mask)]


def scenes(pairs: list[Pair], seed: int) -> Iterator[tuple[Labelled, Scene, list[Sample]]]:
    """About one for each pair: the pair itself, marks on its photo, or a group of subjects."""
    for index, pair in enumerate(pairs):
        random = np.random.default_rng([seed, index])
        kind, own_seed = random.random(), int(random.integers(2**31))
        source: Labelled = pair
        if kind > PHOTO_SHARE:
            grouped = kind < PHOTO_SHARE + GROUP_SHARE
            source = Group(pairs, own_seed) if grouped else Marks(pair, own_seed)
        photo, levels = source.load()
        scene = Scene(Photo(photo))
        mask = resized(levels, scene.size) > 127
        if mask.any():
            planned = _planned(random, source, mask)
            samples = [Sample(f.__name__, f(random, scene, meant), meant) for f, meant in planned]
            yield source, scene, samples
