"""How `popout detect` on a folder scales with cores, and its memory with the number of files.

Run on an idle machine: python -m benchmarks.frontends.batch cores
and: python -m benchmarks.frontends.batch memory
"""

import argparse
import io
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.markdown import print_table
from benchmarks.usage import command_usage
from benchmarks.yardstick import data_folder
from popout.io.folders import scan


def cores(scratch: Path, jobs: int) -> None:
    images = data_folder() / "ECSSD" / "images"
    command_usage("detect", next(scan(images)), "-o", scratch / "warm.png")
    runs = {
        count: command_usage("detect", images, "-o", scratch / str(count), "--jobs", str(count))
        for count in (1, jobs)
    }
    print_table(
        ["Jobs", "Seconds", "CPU seconds", "Speed-up", "MB"],
        (
            [count, wall, cpu, runs[1].wall_seconds / wall, round(megabytes)]
            for count, (wall, cpu, megabytes) in runs.items()
        ),
    )


def memory(scratch: Path, jobs: int, method: str) -> None:
    """Small photos keep the run short; what could grow is kept for each file, whatever its size."""
    thumbnails = []
    for path in list(scan(data_folder() / "ECSSD" / "images"))[:100]:
        buffer = io.BytesIO()
        Image.open(path).reduce(4).save(buffer, "jpeg")
        thumbnails.append(buffer.getvalue())
    rows = []
    for count in (1_000, 10_000):
        folder = scratch / str(count)
        folder.mkdir()
        for index in range(count):
            (folder / f"{index}.jpg").write_bytes(thumbnails[index % len(thumbnails)])
        options = ("-o", folder / "maps", "--method", method, "--jobs", str(jobs))
        first, again = (command_usage("detect", folder, *options) for _ in range(2))
        rows.append([count, round(first.megabytes), round(again.megabytes), again.cpu_seconds])
    print_table(["Files", "MB", "MB, run again", "CPU seconds, run again"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["cores", "memory"])
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--method", default="ft", help="for memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.measure == "cores":
            cores(Path(scratch), arguments.jobs)
        else:
            memory(Path(scratch), arguments.jobs, arguments.method)


if __name__ == "__main__":
    main()
