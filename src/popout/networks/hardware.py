"""Where networks run."""

import os
from dataclasses import dataclass

import cv2

from popout.errors import SettingError
from popout.parameters import unknown

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def available_threads() -> int:
    """The cores that this process may use, or `OMP_NUM_THREADS` if that is set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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
