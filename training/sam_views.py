"""What SAM's decoder is tuned on: encoded views of photos, each with the objects in it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.features.maps import resized
from popout.networks.hardware import Hardware
from popout.networks.sam import MASK_SIDE, Embedding, Prompt, Role, Sam, load_sam
from popout.outputs.geometry import Box, bounds
from training.pointing_cases import Case, bystander_among

_CLOSE_SHARE, _LEAST_CELLS = 0.5, 12
_LARGEST_BYSTANDER = 0.2


class Seen(NamedTuple):
    """Objects are the shares of the cells of SAM's mask that they cover."""

    embedding: Embedding
    objects: list[FloatArray]
    bystanders: list[FloatArray]
    """Other things, as the published decoder sees them. What a user means need not be salient."""


def seen(cases: Iterable[Case]) -> Iterator[Seen]:
    """Half of the views are whole photos, and the others are close to an object."""
    sam, random = load_sam(Hardware()), np.random.default_rng(0)
    for rgb, objects in cases:
        if not objects:
            continue
        size = rgb.shape[1], rgb.shape[0]
        box = Box(0, 0, *size)
        if random.random() < _CLOSE_SHARE:
            context = f"{random.integers(8, 40)}%"
            box = bounds(objects[random.integers(len(objects))]).grown(context, size).grown(8, size)
        embedding = sam.embedding(rgb[box.window])
        shares = [
            resized(each[box.window].astype(np.float32), (MASK_SIDE,) * 2) for each in objects
        ]
        if shown := [each for each in shares if np.count_nonzero(each > 0.5) >= _LEAST_CELLS]:
            others = _bystanders(sam, embedding, np.any(shares, axis=0), random)
            halved = Embedding(*(each.astype(np.float16) for each in embedding))
            yield Seen(halved, shown, list(others))


def _bystanders(
    sam: Sam, embedding: Embedding, taken: BoolArray, random: np.random.Generator
) -> Iterator[FloatArray]:
    for x, y in random.uniform(0.05, 0.95, (3, 2)):
        if taken[int(y * MASK_SIDE), int(x * MASK_SIDE)]:
            continue
        masks = sam.masks(embedding, [Prompt(x, y, Role.INSIDE)])
        if (thing := bystander_among(masks, taken, _LARGEST_BYSTANDER)) is not None:
            yield thing.astype(np.float32)
