"""Accuracy, time in Y and peak memory of every method, with and without refinement."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import popout
from benchmarks import runs
from benchmarks.markdown import print_table
from popout.detectors import method_names
from popout.evaluation import MapScores, score_map
from popout.io.masks import read_mask
from popout.io.pairing import Pair
from popout.parameters import PRESETS

PHOTOS_FOR_MEMORY = 10


def score_photo(method: str, preset: str, pair: Pair) -> dict[bool, MapScores]:
    """The scores without and with refinement, of one run of the method."""
    rgb = runs.decoded(pair.first)
    subject = popout.detect(rgb, method, refine=False, preset=preset)
    mask = read_mask(pair.second, subject.photo.size)
    refined = popout.refine(rgb, subject.map, preset=preset)
    return {False: score_map(subject.map, mask), True: score_map(refined.map, mask)}


def peak_megabytes(method: str, preset: str, refine: bool, pairs: Sequence[Pair]) -> int:
    photos = [pair.first for pair in pairs[:PHOTOS_FOR_MEMORY]]
    command = [
        sys.executable,
        "-m",
        "benchmarks.methods.peak_memory",
        method,
        preset,
        str(refine),
        *photos,
    ]
    return int(subprocess.check_output(command))


def method_rows(
    method: str, preset: str, scored: Sequence[Sequence[Pair]], timed: Sequence[Pair], workers: int
) -> Iterator[list[object]]:
    with runs.worker_processes(workers) as pool:
        job = partial(score_photo, method, preset)
        by_set = [runs.accuracy(pool, job, pairs) for pairs in scored]
        # Timing runs alone, and before memory, so that compiling kernels counts in neither.
        if timed:
            settings = {
                on: {"method": method, "refine": on, "preset": preset} for on in (False, True)
            }
            times, y = pool.submit(runs.detection_times, settings, timed).result()
    for refine in (False, True):
        row: list[object] = [f"`{method}`", "yes" if refine else "no"]
        row += [value for measures in by_set for value in measures[refine]]
        if timed:
            row += [times[refine], y, peak_megabytes(method, preset, refine, timed)]
        yield row


def main() -> None:
    parser = runs.shared_options(__doc__)
    parser.add_argument("--methods", nargs="+", choices=method_names(), default=method_names())
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument(
        "--sets",
        nargs="+",
        default=["ECSSD"],
        help="folders, or names in POPOUT_DATA; the first is the one timed (default ECSSD)",
    )
    options = parser.parse_args()
    sets = {name: runs.photos_and_masks(name) for name in options.sets}
    scored = {name: pairs[:: options.stride] for name, pairs in sets.items()}
    timed = runs.spread_over(sets[options.sets[0]], options.timed)
    if options.only == "speed":
        scored = {}
    if options.only == "accuracy":
        timed = []

    headings = ["Method", "Refined"]
    for name, pairs in scored.items():
        first, *others = runs.MEASURES
        headings += [f"{Path(name).name} ({len(pairs)}): {first}", *others]
    if timed:
        headings += ["Time (Y)", "Y (ms)", "Peak memory (MB)"]
    rows = (
        row
        for method in options.methods
        for row in method_rows(method, options.preset, [*scored.values()], timed, options.workers)
    )
    print_table(headings, rows)


if __name__ == "__main__":
    main()
