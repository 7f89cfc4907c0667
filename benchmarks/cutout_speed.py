"""Time and memory of cut-outs of large JPEG files, beside Pillow's decoding and saving.

Run: python -m benchmarks.cutout_speed
"""

import argparse
import io
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image

import popout
from benchmarks.composites import enlarged
from benchmarks.runs import decoded
from benchmarks.usage import command_usage
from benchmarks.yardstick import data_folder
from popout.io.encode import encode


def seconds(job: Callable[[], object]) -> float:
    started = time.process_time()
    job()
    return time.process_time() - started


def timings(path: Path) -> Mapping[str, float]:
    started = time.process_time()
    cutout = popout.detect(path).cutout()
    cutting = time.process_time() - started
    saving = seconds(lambda: cutout.save(io.BytesIO(), "png"))
    return {
        "cutout to PNG": cutting + seconds(lambda: encode(cutout, "png")),
        "cutout, saved with Pillow's defaults": cutting + saving,
        "Pillow's decode and save": seconds(lambda: Image.open(path).load()) + saving,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=3)
    parser.add_argument("--megapixels", type=float, nargs="+", default=[1.2, 12])
    arguments = parser.parse_args()
    originals = sorted((data_folder() / "large-photos").iterdir())[: arguments.photos]
    random = np.random.default_rng(0)
    popout.detect(originals[0]).cutout()
    for megapixels in arguments.megapixels:
        rows, peaks = [], []
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large.jpg"
            for original in originals:
                large = enlarged(decoded(original), megapixels, random)
                Image.fromarray(large).save(path, quality=92)
                rows.append(timings(path))
                peaks.append(
                    command_usage("cutout", path, "-o", path.with_suffix(".png")).megabytes
                )
        print(f"{megapixels:g} megapixels, mean CPU seconds of {len(rows)} photos")
        for name in rows[0]:
            print(f"  {name:<38}{statistics.mean(row[name] for row in rows):6.2f}")
        print(f"  {'peak memory of popout cutout, MB':<38}{max(peaks):6.0f}")


if __name__ == "__main__":
    main()
