"""Where networks run."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import cv2

from popout.errors import SettingError
from popout.parameters import unknown

Device = Literal["cpu", "cuda"]
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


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


def obey_thread_limit(asked_for: int = 1) -> None:
    # OpenCV ignores this variable. Its pool is turned off rather than shrunk, since in a forked
    # process that would wait for ever for threads that are gone.
    if "OMP_NUM_THREADS" in os.environ and cv2.getNumThreads() > max(
        available_threads(), asked_for
    ):
        cv2.setNumThreads(0)


@dataclass(frozen=True)
class Hardware:
    """A device, and the CPU threads that one photo may use."""

    device: str = "cpu"
    threads: int = 1

    def __post_init__(self) -> None:
        if self.device not in PROVIDERS:
            raise unknown("device", self.device, PROVIDERS)
        if self.threads < 1:
            raise SettingError(f"threads must be at least 1, not {self.threads}")

    @classmethod
    def claimed(cls, device: str = "cpu", threads: int | None = None) -> "Hardware":
        """For work that is about to start. By default it has every core that is allowed."""
        obey_thread_limit(threads or 1)
        return cls(device, available_threads() if threads is None else threads)

    def require_cpu(self, what: str) -> None:
        if self.device != "cpu":
            raise SettingError(f"{what} runs on the CPU only, not on device {self.device!r}")
