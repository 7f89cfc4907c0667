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
class Goal:
    """The max F to reach on a set, less `slack`, and the most time in Y."""

    set_name: str
    max_f: float
    slack: float
    time: float


# With slack, max F is that of other people's programs or maps. Without, there are none to hand.
GOALS = {
    "center": Goal("ECSSD", 0.553, 0.02, 2),
    "lc": Goal("ECSSD", 0.358, 0.02, 0.006),
    "ft": Goal("ECSSD", 0.392, 0.02, 0.023),
    "sr": Goal("ECSSD", 0.347, 0.02, 0.010),
    "hc": Goal("ECSSD", 0.422, 0.02, 0.033),
    "gc": Goal("ECSSD", 0.540, 0.02, 0.09),
    "rc": Goal("ECSSD", 0.685, 0.02, 0.30),
    "rbd": Goal("ECSSD", 0.67, 0, 0.2),
    "hdct": Goal("ECSSD", 0.66, 0, 2),
    "lr": Goal("ECSSD", 0.52, 0, 2),
    "sf": Goal("SED2", 0.760, 0.02, 0.2),
    "gs": Goal("SED2", 0.744, 0.02, 0.2),
    "ac": Goal("MSRA-sample", 0.590, 0.05, 2),
    "it": Goal("MSRA-sample", 0.419, 0.05, 2),
    "gb": Goal("MSRA-sample", 0.534, 0.05, 2),
    "ca": Goal("MSRA-sample", 0.639, 0.05, 2),
}


def score_photo(method: str, pair: Pair) -> MapScores:
    saliency = popout.detect(pair.first, method).map
    return score_map(saliency, read_mask(pair.second, saliency.shape[::-1]))


def correlation(method: str, pair: Pair) -> float:
    """Pearson's, of our map and the reference map. NaN if there is none, or one is flat."""
    path = data_folder() / GOALS[method].set_name / "reference" / method / f"{pair.first.stem}.png"
    if not path.exists():
        return math.nan
    ours = popout.detect(pair.first, method).map
    with np.errstate(invalid="ignore"):
        return float(np.corrcoef(ours.ravel(), read_map(path, ours.shape[::-1]).ravel())[0, 1])


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"


def fidelity_row(method: str, stride: int, workers: int) -> list[object]:
    goal = GOALS[method]
    pairs = runs.photos_and_masks(goal.set_name)
    scored = runs.strided(pairs, stride)
    with runs.worker_processes(workers) as pool:
        max_f = summarise(pool.map(partial(score_photo, method), scored, chunksize=4)).max_f
        likeness = np.array([*pool.map(partial(correlation, method), pairs, chunksize=50)])
    likeness = likeness[np.isfinite(likeness)]
    return [
        f"`{method}`",
        f"{goal.set_name} ({len(scored)})",
        max_f,
        goal.max_f if goal.slack else "none",
        float(goal.max_f - goal.slack),
        _verdict(max_f >= goal.max_f - goal.slack),
        f"{likeness.mean():.2f} ({len(likeness)})" if len(likeness) else "",
    ]


def print_speed(methods: Sequence[str], count: int) -> None:
    pairs = runs.spread_over(runs.photos_and_masks("ECSSD"), count)
    with runs.worker_processes(1) as pool:
        settings = {method: {"method": method} for method in methods}
        times, y = pool.submit(runs.detection_times, settings, pairs).result()
    rows = []
    for method in methods:
        time, most = times[method], GOALS[method].time
        rows.append([f"`{method}`", time, f"{most:g}", _verdict(time <= most)])
    print(f"\nY = {y} ms\n")
    print_table(["Method", "Time (Y)", "Target", "Met"], rows)


def main() -> None:
    parser = runs.shared_options(f"{__doc__} --stride applies to ECSSD alone.")
    parser.add_argument("--methods", nargs="+", choices=GOALS, default=[*GOALS])
    options = parser.parse_args()
    if options.only != "speed":
        print_table(
            ["Method", "Set (photos)", "max F", "Reference", "Target", "Met", "Correlation (maps)"],
            (fidelity_row(method, options.stride, options.workers) for method in options.methods),
        )
    if options.only != "accuracy":
        print_speed(options.methods, options.timed)


if __name__ == "__main__":
    main()
