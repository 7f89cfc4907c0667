"""A process's resident memory. Linux only."""

from pathlib import Path


def resident_megabytes(pid: int | str = "self", *, peak: bool = False) -> float:
    # The peak that getrusage reports includes that of the process's parent.
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / 1e6
