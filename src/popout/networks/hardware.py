"""Where networks run."""

from dataclasses import dataclass
from typing import Literal

from popout.errors import SettingError
from popout.parameters import unknown
from popout.threads import available_threads, obey_thread_limit

Device = Literal["cpu", "cuda"]
PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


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
