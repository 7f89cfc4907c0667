"""Agreement with PySODMetrics, and the time of MAE, F, S, E and weighted F together.

PySODMetrics caps NumPy and OpenCV, so it runs in an environment of its own:

    python3 -m venv peers && peers/bin/pip install pysodmetrics
    python -m benchmarks.scoring.agreement peers/bin/python
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import runs
from benchmarks.markdown import print_table
from benchmarks.scoring.synthetic_maps import synthetic_sets
from benchmarks.yardstick import data_folder
from popout.arrays import BoolArray, UInt8Array
from popout.evaluation import evaluate, score_map
from popout.io.depth import to_bytes
from popout.io.masks import read_map, read_mask
from popout.io.pairing import pair_maps

TOLERANCE = 0.001
TIME_LIMIT = 0.10
PEER_SCRIPT = Path(__file__).with_name("pysodmetrics_scores.py")


def peer_scores(
    python: str,
    maps: Sequence[UInt8Array],
    masks: Sequence[BoolArray],
    photos: Sequence[UInt8Array] = (),
) -> dict[str, Any]:
    """PySODMetrics' scores or, given photos, its time in Y."""
    arrays = {
        f"{kind}{index}": array
        for kind, group in {"map": maps, "mask": masks, "photo": photos}.items()
        for index, array in enumerate(group)
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "set.npz")
        np.savez(file, **arrays)
        # Isolated, so that neither this folder nor PYTHONPATH shadows the peer's packages.
        return json.loads(subprocess.check_output([python, "-I", PEER_SCRIPT, file]))


def reference_set(
    folder: Path, count: int
) -> tuple[list[UInt8Array], list[BoolArray], list[UInt8Array]]:
    root = folder.parents[1]
    samples = pair_maps(folder, root / "masks", root / "images", subset=True)[:count]
    masks = [read_mask(sample.mask) for sample in samples]
    maps = [
        to_bytes(read_map(sample.map, (mask.shape[1], mask.shape[0])))
        for sample, mask in zip(samples, masks, strict=True)
    ]
    return maps, masks, [runs.decoded(sample.photo) for sample in samples if sample.photo]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("python", help="the interpreter that has PySODMetrics")
    parser.add_argument("--count", type=int, default=100, help="most maps to take of each folder")
    parser.add_argument("--record", type=Path, help="only save its scores of the synthetic maps")
    arguments = parser.parse_args()
    if arguments.record:
        scores = {name: peer_scores(arguments.python, *p) for name, p in synthetic_sets().items()}
        arguments.record.write_text(json.dumps(scores, indent=1) + "\n")
        return

    rows, worst = [], 0.0
    for folder in sorted(data_folder().glob("*/reference/*")):
        maps, masks, _ = reference_set(folder, arguments.count)
        ours = evaluate(maps, masks)
        theirs = peer_scores(arguments.python, maps, masks)
        gap, measure = max((abs(getattr(ours, key) - theirs[key]), key) for key in theirs)
        rows.append([f"{folder.parents[1].name} {folder.name}", len(maps), f"{gap:.6f}", measure])
        worst = max(worst, gap)
    print_table(["Maps", "Count", "Largest difference", "In"], rows)

    maps, masks, photos = reference_set(data_folder() / "ECSSD/reference/rc", arguments.count)
    times, y = runs.times_in_y({"popout": lambda i: score_map(maps[i], masks[i])}, photos)
    time = times["popout"]
    peer_time = peer_scores(arguments.python, maps, masks, photos)["time"]
    print(f"\npopout {time:.3f} Y, PySODMetrics {peer_time:.3f} Y; Y = {y} ms")
    if worst > TOLERANCE or time > TIME_LIMIT:
        raise SystemExit(f"the limits are a difference of {TOLERANCE} and {TIME_LIMIT} Y")


if __name__ == "__main__":
    main()
