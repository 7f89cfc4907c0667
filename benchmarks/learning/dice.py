"""Dice and time of `learn`: taught every 5th pair of a set, tested on the others."""

import argparse
import statistics
import time
from collections.abc import Sequence

from benchmarks import overlap, runs
from benchmarks.markdown import print_table
from benchmarks.yardstick import median_seconds
from popout import Pipeline
from popout.io.masks import read_mask
from popout.io.pairing import Pair
from popout.learning import Model, learn
from popout.learning.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from popout.learning.validation import BAD_SHORTFALL
from popout.outputs.confidence import DOUBTFUL_BELOW

SETS = ("Kvasir-SEG", "CrackForest")
STRIDE = 5
TIMED_PHOTOS = 5
YARDSTICK_PHOTOS = 20


def taught(pairs: Sequence[Pair], descriptor: str) -> Model:
    return learn([p.first for p in pairs], [p.second for p in pairs], descriptor=descriptor)


def tested(model: Model, pairs: Sequence[Pair]) -> list[tuple[float, float]]:
    """The Dice and the confidence of each pair."""
    pipeline = Pipeline(model=model)
    rows = []
    for pair in pairs:
        subject, truth = pipeline(pair.first), read_mask(pair.second)
        rows.append((overlap.dice(subject.mask(), truth), subject.confidence))
    return rows


def mean_dice(model: Model, pairs: Sequence[Pair]) -> float:
    return statistics.fmean(dice for dice, _ in tested(model, pairs))


def doubts(rows: Sequence[tuple[float, float]]) -> list[str]:
    """How many of the bad results are doubtful, and how many of the others."""
    line = statistics.fmean(dice for dice, _ in rows) - BAD_SHORTFALL
    groups = (
        [confidence < DOUBTFUL_BELOW for dice, confidence in rows if (dice < line) == bad]
        for bad in (True, False)
    )
    return [f"{sum(group)} of {len(group)}" for group in groups]


def measured(name: str, descriptor: str) -> list[object]:
    pairs = runs.photos_and_masks(name)
    started = time.process_time()
    model = taught(pairs[::STRIDE], descriptor)
    learning = time.process_time() - started
    rows = tested(model, [pair for index, pair in enumerate(pairs) if index % STRIDE])
    dice = statistics.fmean(dice for dice, _ in rows)

    # Y is taken on ECSSD, so that it does not depend on how large a set's photos are.
    standard = runs.spread_over(runs.photos_and_masks("ECSSD"), YARDSTICK_PHOTOS)
    y = median_seconds({}, [runs.decoded(pair.first) for pair in standard])["Y"]
    photos, pipeline = [runs.decoded(p.first) for p in pairs[:TIMED_PHOTOS]], Pipeline(model=model)
    detection = median_seconds({"map": lambda index: pipeline(photos[index]).map}, photos)["map"]
    times = [round(learning / y), f"{detection / y:.1f}", round(y * 1e3)]
    return [name, f"`{descriptor}`", dice, model.dice, *doubts(rows), *times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS, help="folders, or names in POPOUT_DATA")
    parser.add_argument(
        "--descriptors", nargs="+", choices=DESCRIPTORS, default=[DEFAULT_DESCRIPTOR]
    )
    options = parser.parse_args()
    headings = ["Set", "Descriptor", "Dice", "Cross-validated", "Bad: doubtful", "Others: doubtful"]
    headings += ["Learn (Y)", "Detect (Y)", "Y (ms)"]
    with runs.worker_processes(1) as pool:
        rows = (
            pool.submit(measured, name, descriptor).result()
            for name in options.sets
            for descriptor in options.descriptors
        )
        print_table(headings, rows)


if __name__ == "__main__":
    main()
