"""The classical detectors against their references: max F, likeness of the maps, and time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

import popout
from benchmarks import runs
from benchmarks.markdown import print_table
from benchmarks.yardstick import data_folder
from popout.evaluation import MapScores, score_map, summarise
from popout.io.masks import read_map, read_mask
from popout.io.pairing import Pair


@dataclass(frozen=True)
class Reference:
    """The set that a method is scored on, and the max F there of other people's programs."""

    set_name: str
    max_f: float | None = None


REFERENCES = {
    "center": Reference("ECSSD", 0.553),
    "lc": Reference("ECSSD", 0.358),
    "ft": Reference("ECSSD", 0.392),
    "sr": Reference("ECSSD", 0.347),
    "hc": Reference("ECSSD", 0.422),
    "gc": Reference("ECSSD", 0.540),
    "rc": Reference("ECSSD", 0.685),
    "rbd": Reference("ECSSD"),
    "hdct": Reference("ECSSD"),
    "lr": Reference("ECSSD"),
    "sf": Reference("SED2", 0.760),
    "gs": Reference("SED2", 0.744),
    "ac": Reference("MSRA-sample", 0.590),
    "it": Reference("MSRA-sample", 0.419),
    "gb": Reference("MSRA-sample", 0.534),
    "ca": Reference("MSRA-sample", 0.639),
}


def score_photo(method: str, pair: Pair) -> MapScores:
    saliency = popout.detect(pair.first, method).map
    return score_map(saliency, read_mask(pair.second, saliency.shape[::-1]))


def correlation(method: str, pair: Pair) -> float:
    """Pearson's, of our map and the reference map. NaN if there is none, or one is flat."""
    path = (
        data_folder()
        / REFERENCES[method].set_name
        / "reference"
        / method
        / f"{pair.first.stem}.png"
    )
    if not path.exists():
        return math.nan
    ours = popout.detect(pair.first, method).map
    with np.errstate(invalid="ignore"):
        return float(np.corrcoef(ours.ravel(), read_map(path, ours.shape[::-1]).ravel())[0, 1])


def fidelity_row(method: str, stride: int, workers: int) -> list[object]:
    reference = REFERENCES[method]
    pairs = runs.photos_and_masks(reference.set_name)
    scored = runs.strided(pairs, stride)
    with runs.worker_processes(workers) as pool:
        max_f = summarise(pool.map(partial(score_photo, method), scored, chunksize=4)).max_f
        likeness = np.array([*pool.map(partial(correlation, method), pairs, chunksize=50)])
    likeness = likeness[np.isfinite(likeness)]
    return [
        f"`{method}`",
        f"{reference.set_name} ({len(scored)})",
        max_f,
        reference.max_f or "none",
        f"{likeness.mean():.2f} ({len(likeness)})" if len(likeness) else "",
    ]


def print_speed(methods: Sequence[str], count: int) -> None:
    pairs = runs.spread_over(runs.photos_and_masks("ECSSD"), count)
    with runs.worker_processes(1) as pool:
        settings = {method: {"method": method} for method in methods}
        times, y = pool.submit(runs.detection_times, settings, pairs).result()
    print(f"\nY = {y} ms\n")
    print_table(["Method", "Time (Y)"], [[f"`{method}`", times[method]] for method in methods])


def main() -> None:
    parser = runs.shared_options(f"{__doc__} --stride applies to ECSSD alone.")
    parser.add_argument("--methods", nargs="+", choices=REFERENCES, default=[*REFERENCES])
    options = parser.parse_args()
    if options.only != "speed":
        print_table(
            ["Method", "Set (photos)", "max F", "Reference", "Correlation (maps)"],
            (fidelity_row(method, options.stride, options.workers) for method in options.methods),
        )
    if options.only != "accuracy":
        print_speed(options.methods, options.timed)


if __name__ == "__main__":
    main()
