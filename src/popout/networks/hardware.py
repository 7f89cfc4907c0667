"""Where networks run."""

import os
from dataclasses import dataclass

from popout.errors import SettingError
from popout.parameters import unknown

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def available_threads() -> int:
    """The cores that this process may use, or `OMP_NUM_THREADS` if that is set."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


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

    def require_cpu(self, what: str) -> None:
        if self.device != "cpu":
            raise SettingError(f"{what} runs on the CPU only, not on device {self.device!r}")
