"""What the benchmarks share: options, sets and worker processes."""

import argparse
import multiprocessing
import os
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import popout
from benchmarks.yardstick import data_folder, median_seconds
from popout.arrays import UInt8Array
from popout.evaluation import Evaluation, MapScores, summarise
from popout.io.pairing import Pair, pair
from popout.io.photo import Photo

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

SMALL_SET = 100
MEASURES = {"max F": "max_f", "mean F": "mean_f", "MAE": "mae", "S": "s_measure"}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def shared_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--only", choices=("accuracy", "speed"), help="leave the other out")
    add("--stride", type=positive, default=1, metavar="N", help="score every Nth photo")
    add("--timed", type=positive, default=50, metavar="N", help="photos to time (default 50)")
    add("--workers", type=positive, default=1, metavar="N", help="processes that score photos")
    return parser


def photos_and_masks(name: str) -> list[Pair]:
    """The pairs of a set: a folder, or the name of one in POPOUT_DATA."""
    root = Path(name) if Path(name).is_dir() else data_folder() / name
    for photos, masks in (("images", "masks"), ("*-Image", "*-Mask")):
        folders = [*root.glob(photos), *root.glob(masks)]
        if len(folders) == 2:
            return pair(*folders)
    raise SystemExit(f"{root} needs images/ and masks/, or NAME-Image/ and NAME-Mask/")


def spread_over(items: list[Item], count: int) -> list[Item]:
    return items[:: max(1, len(items) // count)][:count]


def strided(pairs: Sequence[Pair], stride: int) -> Sequence[Pair]:
    """Every so many pairs of a large set, or all of a small one."""
    return pairs[::stride] if len(pairs) > SMALL_SET else pairs


def decoded(path: Path) -> UInt8Array:
    return Photo(path).pixels().rgb


def worker_processes(count: int) -> ProcessPoolExecutor:
    """Fresh processes with one thread each, which libraries heed only if told before they load."""
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"
    return ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))


def times_in_y(
    jobs: Mapping[Key, Callable[[int], object]], photos: Sequence[UInt8Array]
) -> tuple[dict[Key, float], int]:
    """The time of each job, given a photo's index, and Y in milliseconds."""
    seconds = median_seconds({repr(key): job for key, job in jobs.items()}, photos)
    return {key: seconds[repr(key)] / seconds["Y"] for key in jobs}, round(seconds["Y"] * 1e3)


def detection_times(
    settings: Mapping[Key, Mapping[str, Any]], pairs: Sequence[Pair]
) -> tuple[dict[Key, float], int]:
    """`times_in_y` of `popout.detect` with each of the `settings`, from decoded photos."""
    photos = [decoded(pair.first) for pair in pairs]

    def job(key: Key, index: int) -> object:
        return popout.detect(photos[index], **settings[key]).map

    return times_in_y({key: partial(job, key) for key in settings}, photos)


def accuracy(
    pool: ProcessPoolExecutor, job: Callable[[Pair], Mapping[Key, MapScores]], pairs: Sequence[Pair]
) -> dict[Key, list[float]]:
    """The `MEASURES` of each kind of map that `job` scores for a pair."""
    scores = list(pool.map(job, pairs, chunksize=4))
    return {key: _measures(summarise(one[key] for one in scores)) for key in scores[0]}


def _measures(evaluation: Evaluation) -> list[float]:
    return [getattr(evaluation, name) for name in MEASURES.values()]
