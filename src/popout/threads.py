"""How many threads popout may use, and the limits on its libraries' process-wide pools.

Only a process that popout owns, such as the command's, sets a limit. The library just obeys
`OMP_NUM_THREADS`. `--help` imports this module, so OpenCV is imported only inside functions.
"""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path


def available_threads() -> int:
    """The cores that this process may use, or `OMP_NUM_THREADS` if that is set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, cpu_quota()))


@cache
def cpu_quota(root: Path = Path("/")) -> float:
    """The cores' worth of time that Linux grants this process, as under `docker run --cpus`."""
    quotas = [math.inf]
    for group in _control_groups(root):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # Versions 2 and 1.
            with suppress(OSError, ValueError):  # No limit reads "max" or -1.
                words = " ".join((group / file).read_text() for file in files).split()
                quota, period = map(int, words)
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


def _control_groups(root: Path) -> Iterator[Path]:
    """The folders of this process's groups and of those above them, whose limits hold too."""
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
                group = Path(path.lstrip("/"))
                yield from (mount / folder for folder in (group, *group.parents))


def limit_threads(count: int) -> None:
    """For BLAS and OpenCV. Give 1 where photos run in parallel, or their pools would fight."""
    # This is read as NumPy loads. It is quicker, and no thread is started in the first place.
    os.environ["OPENBLAS_NUM_THREADS"] = str(count)
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(count, "blas")
    limit_opencv_threads(count)


def limit_opencv_threads(count: int) -> None:
    """The AVIF and HEIC decoders follow this count too."""
    import cv2

    cv2.setNumThreads(count)


def obey_thread_limit(asked_for: int) -> None:
    """OpenCV ignores `OMP_NUM_THREADS`, which BLAS reads by itself."""
    import cv2

    limited = "OMP_NUM_THREADS" in os.environ
    if limited and cv2.getNumThreads() > max(available_threads(), asked_for):
        # Off rather than shrunk: in a forked process that would wait for threads that are gone.
        limit_opencv_threads(0)
