"""Objects to point at, from DUTS-TR's pairs. The most salient is not always the one meant."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from popout.arrays import BoolArray, UInt8Array
from popout.features.maps import resized, with_long_side
from popout.features.morphology import eroded
from popout.features.pieces import pieces
from popout.io.limits import Size
from popout.networks.sam import Mask
from popout.outputs.geometry import Box, bounds
from popout.pointing.patches import Pin
from training.duts import Pair

GOOD_ENOUGH = 0.95
"""The IoU from which a simulated user stops clicking."""
_LEAST_SHARE_OF_LARGEST, _LEAST_PIXELS, _MOST_OBJECTS = 0.2, 20, 2
_TRUSTED = 0.8
# The longer side of what is pasted, as a share of the photo's shorter one.
_USUAL, _TINY = (0.35, 0.8), (0.03, 0.1)


class Case(NamedTuple):
    rgb: UInt8Array
    objects: list[BoolArray]


def cases(pairs: Sequence[Pair]) -> Iterator[Case]:
    """One for each pair. Every third has the subject of another pair pasted beside its own."""
    for index, pair in enumerate(pairs):
        rgb, mask = pair.load()
        objects = _objects(mask > 127)
        if index % 3 == 2:
            random = np.random.default_rng(index)
            rgb, pasted = _with_pasted(rgb, mask, *pairs[index - 1].load(), random)
            objects = [*(each & ~pasted for each in objects[:1]), pasted]
        yield Case(rgb, [each for each in objects if each.sum() > _LEAST_PIXELS])


def _objects(mask: BoolArray) -> list[BoolArray]:
    """The whole mask, unless it has several large pieces."""
    labels, areas, _ = pieces(mask)
    large = [
        label
        for label in np.argsort(-areas)
        if areas[label] > _LEAST_SHARE_OF_LARGEST * areas.max()
    ]
    return [labels == label for label in large[:_MOST_OBJECTS]] if len(large) > 1 else [mask]


def _with_pasted(
    rgb: UInt8Array,
    mask: UInt8Array,
    other: UInt8Array,
    other_mask: UInt8Array,
    random: np.random.Generator,
) -> tuple[UInt8Array, BoolArray]:
    """The photo with the other's largest object, where that hides little of the photo's own."""
    own = _objects(other_mask > 127)[0]
    window = bounds(own).window
    share = random.uniform(*(_TINY if random.random() < 0.25 else _USUAL))
    layer = with_long_side(other[window], share * min(mask.shape))
    height, width = layer.shape[:2]
    alpha = resized(own[window].astype(np.float32), (width, height))
    corners = random.integers(0, np.subtract(mask.shape, (height, width)) + 1, (3, 2))
    places = [np.s_[top : top + height, left : left + width] for top, left in corners]
    place = min(places, key=lambda each: (mask[each] * alpha).sum())
    rgb, pasted = rgb.copy(), np.zeros(mask.shape, bool)
    rgb[place], pasted[place] = cv2.blendLinear(layer, rgb[place], alpha, 1 - alpha), alpha > 0.5
    return rgb, pasted


def first_click(truth: BoolArray, random: np.random.Generator) -> Pin:
    """People do not aim at the very middle."""
    inner = eroded(truth, 2)
    pixels = np.argwhere(inner if inner.any() and truth.sum() >= 400 else truth)
    row, column = pixels[random.integers(len(pixels))].tolist()
    return Pin((column, row), True)


def _things(masks: Sequence[Mask], size: Size) -> Iterator[BoolArray]:
    """Those of the published decoder's masks that it is sure of, the largest first."""
    sure = (resized(each.log_odds, size) > 0 for each in masks if each.score > _TRUSTED)
    return iter(sorted(sure, key=np.count_nonzero, reverse=True))


def part_among(masks: Sequence[Mask], truth: BoolArray) -> BoolArray | None:
    """One that lies within an object, such as a shirt."""
    for thing in _things(masks, truth.shape[::-1]):
        if 0.03 < thing.sum() / truth.sum() < 0.6 and truth[thing].mean() > 0.9:
            return thing
    return None


def bystander_among(masks: Sequence[Mask], taken: BoolArray, most: float) -> BoolArray | None:
    """The largest, if it lies beside the objects and takes at `most` a share of the picture."""
    thing = next(_things(masks, taken.shape[::-1]), None)
    is_fit = thing is not None and 0.004 < thing.mean() < most and taken[thing].mean() < 0.05
    return thing if is_fit else None


def cut_box(truth: BoolArray, random: np.random.Generator) -> Box:
    """A careless box: loose around an object, but through it on one side or two."""
    box, size = bounds(truth), truth.shape[::-1]
    sides = np.array(box.grown(f"{random.integers(12)}%", size))
    for side in set(random.integers(4, size=2)):
        inward = (1 if side < 2 else -1) * box.size[side % 2]
        sides[side] = box[side] + inward * random.uniform(0.1, 0.45)
    return Box(*sides.tolist())


def deepest_error(
    mask: BoolArray, truth: BoolArray, random: np.random.Generator | None = None
) -> Pin:
    """The next click of the field's protocol. With `random`, half of the clicks are less exact."""
    missed, extra = (
        cv2.distanceTransform(np.pad(error, 1).view(np.uint8), cv2.DIST_L2, 0)[1:-1, 1:-1]
        for error in (truth & ~mask, mask & ~truth)
    )
    inside = bool(missed.max() > extra.max())
    depths = missed if inside else extra
    if random and random.random() < 0.5:
        depths = (depths >= 0.6 * depths.max()) * random.random(depths.shape)
    row, column = np.unravel_index(depths.argmax(), depths.shape)
    return Pin((int(column), int(row)), inside)


def iou(first: BoolArray, second: BoolArray) -> float:
    return np.count_nonzero(first & second) / max(1, np.count_nonzero(first | second))
