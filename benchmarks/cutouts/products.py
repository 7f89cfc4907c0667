"""Cut-outs of product photos, scored at model-labelled spots.

The photos are those with an odd number in POPOUT_DATA/products; nothing is fitted on them.
`product_spots.json` gives each spot as (x, y), chosen from the photo alone, and says why a photo
is left out. A person who wears or holds the product belongs to it.

Run: python -m benchmarks.cutouts.products --methods fast best --pictures pictures
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

import popout
from benchmarks.markdown import print_table
from benchmarks.yardstick import data_folder
from popout.arrays import FloatArray
from popout.outputs.confidence import DOUBTFUL_BELOW

SPOTS = Path(__file__).with_name("product_spots.json")
STRONG_COLOUR = "magenta"
KINDS = {
    "thin": "Thin parts kept",
    "gap": "Gaps clear",
    "inside": "Insides solid",
    "surroundings": "Surroundings empty",
}


class Spot(NamedTuple):
    photo: str
    kind: str
    x: int
    y: int

    def is_right(self, alpha: FloatArray) -> bool:
        if self.kind == "thin":
            # A chain has holes and a wire covers part of a pixel, so the greatest alpha counts.
            return bool(self._disc(alpha, radius=2).max() >= 0.5)
        if self.kind == "inside":
            return bool(self._disc(alpha, radius=1).min() >= 0.9)
        return bool(self._disc(alpha, radius=1).max() <= 0.1)

    def _disc(self, alpha: FloatArray, radius: int) -> FloatArray:
        rows, columns = np.ogrid[: alpha.shape[0], : alpha.shape[1]]
        return alpha[(columns - self.x) ** 2 + (rows - self.y) ** 2 <= radius**2]


def labelled_spots() -> dict[str, list[Spot]]:
    return {
        photo: [Spot(photo, kind, x, y) for kind, points in kinds.items() for x, y in points]
        for photo, kinds in json.loads(SPOTS.read_text())["photos"].items()
    }


def shares(spots: list[Spot], misses: list[Spot]) -> list[str]:
    """How many are right of each kind, and then of whole photos."""
    total, wrong = (Counter(spot.kind for spot in group) for group in (spots, misses))
    counts = [(total[kind], wrong[kind]) for kind in KINDS]
    counts.append((len({spot.photo for spot in spots}), len({spot.photo for spot in misses})))
    return [f"{1 - missed / count:.0%} ({count - missed}/{count})" for count, missed in counts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["fast", "best"])
    parser.add_argument("--pictures", type=Path, help="a folder for the cut-outs, on magenta")
    arguments = parser.parse_args()
    folder = data_folder() / "products"
    labelled = labelled_spots()
    misses: dict[str, list[Spot]] = {method: [] for method in arguments.methods}
    doubtful: dict[str, list[str]] = {method: [] for method in arguments.methods}
    for method, missed in misses.items():
        for photo, spots in labelled.items():
            subject = popout.detect(folder / f"{photo}.jpg", method=method)
            alpha = subject.alpha()
            if subject.confidence < DOUBTFUL_BELOW:
                doubtful[method].append(photo)
            missed += [spot for spot in spots if not spot.is_right(alpha)]
            if arguments.pictures and subject.found:
                arguments.pictures.mkdir(parents=True, exist_ok=True)
                subject.cutout(STRONG_COLOUR).save(arguments.pictures / f"{photo}.{method}.png")
        print(f"{method} doubts {', '.join(doubtful[method]) or 'none'}")
        for spot in missed:
            print(f"{method} misses {spot.photo}: {spot.kind} at {spot.x}, {spot.y}")
    every_spot = [spot for spots in labelled.values() for spot in spots]
    print_table(
        ["Method", *KINDS.values(), "Photos with every spot right"],
        ([method, *shares(every_spot, missed)] for method, missed in misses.items()),
    )


if __name__ == "__main__":
    main()
