"""How long an installed `popout` command takes to start, warm and on its first run.

Install with pip, which compiles bytecode, into an environment of its own.

Run: python -m benchmarks.frontends.startup PATH/TO/bin/popout
"""

import argparse
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.markdown import print_table

PHOTO = Path(__file__).parents[2] / "examples" / "astronaut.jpg"


def seconds(command: Sequence[str | Path], cache: Path) -> tuple[float, float]:
    """Wall and CPU time, with compiled kernels kept in `cache`."""

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    variables = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    wall, cpu = clocks()
    subprocess.run(command, env=variables, check=True, capture_output=True)
    wall_after, cpu_after = clocks()
    return wall_after - wall, cpu_after - cpu


def rows(popout: str, work: Path, runs: int) -> Iterator[tuple[str, float, float]]:
    def medians(command: Sequence[str | Path], caches: Sequence[Path]) -> Iterator[float]:
        times = [seconds(command, cache) for cache in caches]
        return map(statistics.median, zip(*times, strict=True))

    yield "`--help`", *medians([popout, "--help"], [work] * runs)
    for job, *options in (["cutout"], ["detect"], ["crop", "--aspect", "9:16"]):
        command = [popout, job, PHOTO, "-o", work / "result.png", "--force", *options]
        empty = [work / f"{job}-{run}" for run in range(max(1, runs // 3))]
        yield f"`{job}`, first run", *medians(command, empty)
        yield f"`{job}`", *medians(command, empty[:1] * runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("popout", help="the command to time")
    parser.add_argument("--runs", type=int, default=9, help="a third as many are first runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        headings = ["Command", "Median wall time, s", "CPU time, s"]
        print_table(headings, rows(arguments.popout, Path(work), arguments.runs))


if __name__ == "__main__":
    main()
