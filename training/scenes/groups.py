"""Scenes with several objects away from the middle, which DUTS-TR seldom shows."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized, with_long_side
from training.duts import Pair
from training.scenes import backdrops
from training.scenes.drawing import Random, log_uniform, pick, scaled
from training.scenes.sources import Sources, unit_levels

SHAPES = ((240, 320), (214, 320), (320, 240))
MIRRORED_WIDTH = 400
WIDENED_SIZE = (320, 214)
PLACES_TRIED = 8
MIRRORED_SHARE, WIDENED_SHARE = 0.25, 0.25


def _leaning_left(pair: Pair) -> tuple[UInt8Array, int, int]:
    """The photo and mask as RGBA, with the wider margin on the right, and the subject's span."""
    photo, mask = pair.load()
    both, (left, _, width, _) = np.dstack([photo, mask]), cv2.boundingRect(mask)
    other = mask.shape[1] - left - width
    return (both, left, left + width) if left <= other else (both[:, ::-1], other, other + width)


def _mirrored(random: Random, pair: Pair) -> tuple[UInt8Array, UInt8Array]:
    """A photo beside part of its mirror image: two subjects with their real surroundings."""
    both, left, _ = _leaning_left(pair)
    starts = random.integers(left + 1, size=2)
    both = np.hstack([both[:, starts[0] :], both[:, starts[1] :][:, ::-1]])
    both = with_long_side(both, MIRRORED_WIDTH)
    return both[..., :3].copy(), both[..., 3].copy()


def _widened(random: Random, pair: Pair) -> tuple[FloatArray, FloatArray]:
    """A photo whose wider margin is mirrored outwards, to make room beside its subject."""
    both, _, right = _leaning_left(pair)
    margin = both[:, min(right, both.shape[1] - 1) :]
    added = int(both.shape[1] * random.uniform(0.2, 0.7))
    margin = np.pad(margin, [(0, 0), (0, added), (0, 0)], "symmetric")
    wide = unit_levels(resized(np.hstack([both[:, :right], margin]), WIDENED_SIZE))
    return wide[..., :3].copy(), wide[..., 3].copy()


def _add_subject(random: Random, sources: Sources, photo: FloatArray, mask: FloatArray) -> None:
    """Paste one where it hides least of the others."""
    side = int(min(mask.shape) * log_uniform(random, 0.18, 0.85))
    layer = sources.subject(random, sources.photos, side)
    corners = random.integers(np.array(mask.shape) - side + 1, size=(PLACES_TRIED, 2))
    windows = [np.s_[top : top + side, left : left + side] for top, left in corners]
    window = min(windows, key=lambda one: mask[one].sum())
    clear = 1 - layer[..., 3]
    photo[window] = layer[..., :3] + scaled(photo[window], clear)
    mask[window] = 1 - (1 - mask[window]) * clear


@dataclass(frozen=True)
class Group:
    """A scene that is composed from `pairs` when it is loaded, the same for each `seed`."""

    pairs: list[Pair]
    seed: int

    def load(self) -> tuple[UInt8Array, UInt8Array]:
        random, sources = np.random.default_rng(self.seed), Sources(self.pairs, [], [])
        kind, shape = random.random(), pick(random, SHAPES)
        if kind < MIRRORED_SHARE:
            return _mirrored(random, pick(random, self.pairs))
        if kind < MIRRORED_SHARE + WIDENED_SHARE:
            photo, mask = _widened(random, pick(random, self.pairs))
            added = 1
        else:
            photo, mask = backdrops.outdoors(random, sources, shape), np.zeros(shape, np.float32)
            added = pick(random, [2, 2, 2, 3])
        for _ in range(added):
            _add_subject(random, sources, photo, mask)
        turn = np.s_[:, :: pick(random, [1, -1])]
        return tuple(cv2.convertScaleAbs(one[turn].clip(0, 1), alpha=255) for one in (photo, mask))
