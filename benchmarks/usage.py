"""A process's memory, and what one run of the `popout` command costs. Linux only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

_PROGRAM = """
import atexit, resource
from benchmarks.usage import resident_megabytes
from popout.cli import main

@atexit.register
def tell():
    print(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]), resident_megabytes(peak=True))

main()
"""


def resident_megabytes(pid: int | str = "self", *, peak: bool = False) -> float:
    # The peak that getrusage reports includes that of the process's parent.
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:" if peak else "VmRSS:")[2].split()[0]) * 1024 / 1e6


class Usage(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float


def command_usage(*arguments: str | os.PathLike[str]) -> Usage:
    started = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-c", _PROGRAM, *arguments], capture_output=True, text=True, check=False
    )
    if run.returncode:
        raise SystemExit(run.stderr)
    cpu_seconds, megabytes = map(float, run.stdout.splitlines()[-1].split())
    return Usage(time.perf_counter() - started, cpu_seconds, megabytes)
