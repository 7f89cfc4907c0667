"""Time in units of Y, the CPU time of scikit-image's SLIC on the same photos in the same run."""

import os
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from skimage.segmentation import slic

from popout.arrays import UInt8Array


def data_folder() -> Path:
    if not os.environ.get("POPOUT_DATA"):
        raise SystemExit("set POPOUT_DATA to the folder of benchmark sets")
    return Path(os.environ["POPOUT_DATA"])


def median_seconds(
    jobs: Mapping[str, Callable[[int], object]], photos: Sequence[UInt8Array]
) -> dict[str, float]:
    """Warm median CPU time of each job, given a photo's index, and of the yardstick as "Y".

    The jobs take turns on each photo, so that a drifting machine slows all of them alike.
    """
    timed = {"Y": lambda index: slic(photos[index], n_segments=200, compactness=20), **jobs}
    seconds: dict[str, list[float]] = {name: [] for name in timed}
    for index in [0, *range(len(photos))]:
        for name, job in timed.items():
            started = time.process_time()
            job(index)
            seconds[name].append(time.process_time() - started)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}
