"""Whether refinement follows a weak hint at one of two objects, and spares a good map."""

import argparse
from collections.abc import Callable, Iterable

import cv2
import numpy as np

import popout
from benchmarks import runs
from benchmarks.markdown import print_table
from benchmarks.overlap import dice
from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.maps import resized, stretched
from popout.features.pieces import pieces
from popout.io.masks import read_mask

BLUR = 1.5
Random = np.random.Generator
Labelled = tuple[UInt8Array, BoolArray]


def blurred(mask: BoolArray, sigma: float) -> FloatArray:
    return np.asarray(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), sigma)).clip(0, 1)


def _blob(mask: BoolArray) -> FloatArray:
    offsets = np.indices(mask.shape).transpose(1, 2, 0) - np.argwhere(mask).mean(axis=0)
    return np.asarray(np.exp(np.square(offsets).sum(axis=2) / (-0.02 * mask.size)))


def _clouds(mask: BoolArray, random: Random) -> FloatArray:
    return resized(random.random((12, 12), np.float32), mask.shape[::-1])


HINTS: dict[str, Callable[[BoolArray, Random], FloatArray]] = {
    "0.4 of its mask, blurred by 8 px, plus noise from 0 to 0.6": lambda mask, random: (
        0.4 * blurred(mask, 8) + random.uniform(0, 0.6, mask.shape)
    ),
    "0.05 of that, on grey, with noise of deviation 0.05": lambda mask, random: (
        0.05 * blurred(mask, 8) + random.normal(0.4, 0.05, mask.shape)
    ),
    "A blob of 0.4 at its middle, with noise of deviation 0.15": lambda mask, random: (
        0.4 * _blob(mask) + random.normal(0.25, 0.15, mask.shape)
    ),
    "A blob of 0.6, among clouds from 0 to 0.4": lambda mask, random: (
        0.6 * _blob(mask) + 0.4 * _clouds(mask, random)
    ),
}


def two_objects(mask: BoolArray) -> list[BoolArray]:
    """The largest piece and the next, as far as there are any."""
    labels, areas, _ = pieces(mask)
    return [labels == index + 1 for index in np.argsort(-areas[1:])[:2]]


def hinted_wins(examples: Iterable[Labelled], hint: str) -> list[tuple[bool, bool]]:
    """For each photo of two objects, whether the smaller is the brighter, before and after."""
    random, wins = np.random.default_rng(0), []
    for rgb, mask in examples:
        if len(objects := two_objects(mask)) == 2:
            larger, smaller = objects
            prior = HINTS[hint](smaller, random).clip(0, 1).astype(np.float32)
            maps = prior, popout.refine(rgb, prior).map
            before, after = (bool(one[smaller].mean() > one[larger].mean()) for one in maps)
            wins.append((before, after))
    return wins


def blurred_dice(rgb: UInt8Array, mask: BoolArray) -> list[float]:
    """Of the blurred mask before and after refinement, and the same if both are stretched."""
    prior = blurred(mask, BLUR)
    maps = [prior, popout.refine(rgb, prior).map]
    return [dice(one > 0.5, mask) for one in (*maps, *map(stretched, maps))]


def _examples(name: str) -> list[Labelled]:
    pairs = runs.spread_over(runs.photos_and_masks(name), runs.SMALL_SET)
    return [(runs.decoded(pair.first), read_mask(pair.second)) for pair in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hinted", default="SED2", help="a set with two objects in each photo")
    parser.add_argument("--blurred", nargs="+", default=["CrackForest", "Kvasir-SEG", "SED2"])
    options = parser.parse_args()
    examples = _examples(options.hinted)
    wins = {hint: hinted_wins(examples, hint) for hint in HINTS}
    rows = ([hint, len(won), *np.mean(won, axis=0)] for hint, won in wins.items())
    print_table(["Hint at the smaller object", "Photos", "It is the brighter", "Refined"], rows)
    print()
    scores = {name: [blurred_dice(*one) for one in _examples(name)] for name in options.blurred}
    rows = (
        [name, *np.mean(dices, axis=0), max(before - after for before, after, *_ in dices)]
        for name, dices in scores.items()
    )
    print_table(["Masks", "Dice", "Refined", "Stretched", "Refined", "Largest loss"], rows)


if __name__ == "__main__":
    main()
