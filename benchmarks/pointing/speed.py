"""The time of clicks in Y, each up to `mask()`, and the memory of a command that points.

Run: OMP_NUM_THREADS=1 python -m benchmarks.pointing.speed
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import popout
from benchmarks.enlargements import enlarged
from benchmarks.markdown import print_table
from benchmarks.pointing.clicks import chained, truth_in
from benchmarks.runs import decoded, photos_and_masks, spread_over
from benchmarks.usage import command_usage
from benchmarks.yardstick import median_seconds
from popout.arrays import BoolArray, UInt8Array
from popout.features.maps import resized
from popout.pointing.patches import Pin
from training.pointing_cases import deepest_error


def _row(
    name: str,
    arrays: list[UInt8Array],
    truths: list[BoolArray],
    small: list[UInt8Array],
    work: Path,
) -> list[object]:
    """Clicks are chosen between the timed jobs, on the `small` photos that the truths describe."""
    pipeline, state = popout.Pipeline(threads=1), {}
    pins: list[Pin] = []

    def start(index: int) -> None:
        pins.clear()
        state["last"] = state["detected"] = pipeline(arrays[index])
        state["mask"] = np.zeros_like(truths[index])

    def aim(index: int) -> None:
        truth = truths[index]
        pin = deepest_error(resized(state["mask"] * np.uint8(255), truth.shape[::-1]) > 127, truth)
        x, y = (np.add(pin.pixel, 0.5) * arrays[index].shape[1] / truth.shape[1]).astype(int)
        pins.append(Pin((int(x), min(int(y), len(arrays[index]) - 1)), pin.inside))

    def click(_: int) -> None:
        state["last"] = chained(state["detected"], state["last"], pins)
        state["mask"] = state["last"].mask()

    def matte(_: int) -> None:
        state["last"].alpha_image()

    jobs = {"start": start, "aim": aim, "first": click, "matte": matte}
    seconds = median_seconds(jobs | {"aim again": aim, "later": click, "mended": matte}, small)
    Image.fromarray(arrays[0]).save(photo := work / "photo.jpg", quality=92)
    points = ("--at", "50%,50%", "--add", "5%,95%", "--remove", "52%,52%")
    usage = command_usage("cutout", photo, "-o", work / "out.png", *points)
    times = (
        f"{seconds[job] / seconds['Y']:.1f} Y ({seconds[job]:.2f} s)"
        for job in ("first", "later", "matte", "mended")
    )
    return [name, *times, f"{usage.megabytes:.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=15)
    parser.add_argument("--large", type=int, default=5, help="how many of them to enlarge")
    arguments = parser.parse_args()
    pairs = spread_over(photos_and_masks("ECSSD"), arguments.photos)
    photos = [decoded(each.first) for each in pairs]
    truths = [truth_in(each.second)[0] for each in pairs]
    large = [enlarged(rgb, 12, np.random.default_rng(0)) for rgb in photos[: arguments.large]]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            [
                "Photos",
                "First click",
                "Later click",
                "First matte",
                "Matte after a click",
                "Memory",
            ],
            (
                _row(name, arrays, truths, photos[: len(arrays)], Path(folder))
                for name, arrays in (("ECSSD", photos), ("12 megapixels", large))
            ),
        )


if __name__ == "__main__":
    main()
