"""What one run of the `popout` command costs. Linux only."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

# The peak that the kernel reports to a parent includes the parent's own, so the child tells it.
_PROGRAM = """
import atexit, pathlib, re, resource
from popout.cli import main

@atexit.register
def tell():
    peak = re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
    print(sum(resource.getrusage(resource.RUSAGE_SELF)[:2]), int(peak) * 1024 / 1e6)

main()
"""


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
