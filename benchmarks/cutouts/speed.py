"""The time of cut-outs in Y, from an array and from a JPEG to a PNG, and the command's memory.

Run: OMP_NUM_THREADS=1 python -m benchmarks.cutouts.speed
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import popout
from benchmarks.enlargements import enlarged
from benchmarks.markdown import print_table
from benchmarks.runs import decoded
from benchmarks.usage import command_usage
from benchmarks.yardstick import data_folder, median_seconds
from popout.arrays import UInt8Array
from popout.io.encode import encode


def _row(method: str, megapixels: float, originals: list[UInt8Array], folder: Path) -> list[object]:
    pipeline, random = popout.Pipeline(method, threads=1), np.random.default_rng(0)
    arrays = [enlarged(rgb, megapixels, random) for rgb in originals]
    files = [folder / f"{index}.jpg" for index in range(len(arrays))]
    for array, path in zip(arrays, files, strict=True):
        Image.fromarray(array).save(path, quality=92)
    jobs = {
        "array": lambda index: pipeline(arrays[index]).cutout(),
        "file": lambda index: encode(pipeline(files[index]).cutout(), "png"),
    }
    small = sorted((data_folder() / "ECSSD" / "images").iterdir())[: len(arrays)]
    seconds = median_seconds(jobs, [*map(decoded, small)])
    usage = command_usage("cutout", files[0], "-o", folder / "out.png", "--method", method)
    times = (f"{seconds[job] / seconds['Y']:.1f} Y ({seconds[job]:.2f} s)" for job in jobs)
    return [method, megapixels, *times, f"{usage.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", default=["fast", "best"])
    parser.add_argument("--photos", type=int, default=6)
    parser.add_argument("--megapixels", type=int, nargs="+", default=[1, 12])
    arguments = parser.parse_args()
    paths = sorted((data_folder() / "large-photos").iterdir())[: arguments.photos]
    originals = [*map(decoded, paths)]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["Method", "Megapixels", "From an array", "From JPEG to PNG", "The command's memory"],
            (
                _row(method, megapixels, originals, Path(folder))
                for method in arguments.methods
                for megapixels in arguments.megapixels
            ),
        )


if __name__ == "__main__":
    main()
