"""PySODMetrics' side of `benchmarks.scoring.agreement`. It runs where popout is not installed."""

import json
import statistics
import sys
import time
import warnings
from typing import Any

import numpy as np
import py_sod_metrics as peer
from skimage.segmentation import slic


def main_measures() -> list[Any]:
    with warnings.catch_warnings(action="ignore"):  # Fmeasure announces its successor.
        return [
            peer.MAE(),
            peer.Fmeasure(),
            peer.Smeasure(),
            peer.Emeasure(),
            peer.WeightedFmeasure(),
        ]


def scores(maps: list[np.ndarray], masks: list[np.ndarray]) -> dict[str, float]:
    at_half = {"with_dynamic": False, "with_adaptive": False, "with_binary": True}
    overlaps = {"iou": peer.IOUHandler(**at_half), "dice": peer.DICEHandler(**at_half)}
    results = {}
    for measure in [*main_measures(), peer.FmeasureV2(overlaps)]:
        for saliency, mask in zip(maps, masks, strict=True):
            measure.step(saliency, mask)
        results |= measure.get_results()
    named = {"mae": results["mae"], "s_measure": results["sm"], "weighted_f": results["wfm"]}
    named |= {name: results[name]["binary"] for name in overlaps}
    for letter in "fe":
        result = results[f"{letter}m"]
        named[f"max_{letter}"] = result["curve"].max()
        named[f"mean_{letter}"] = result["curve"].mean()
        named[f"adaptive_{letter}"] = result["adp"]
    return {name: round(float(value), 8) for name, value in named.items()}


def time_in_y(maps: list[np.ndarray], masks: list[np.ndarray], photos: list[np.ndarray]) -> float:
    measures, own, yardstick = main_measures(), [], []
    for saliency, mask, photo in zip(maps, masks, photos, strict=True):
        started = time.process_time()
        slic(photo, n_segments=200, compactness=20)
        between = time.process_time()
        for measure in measures:
            measure.step(saliency, mask)
        own.append(time.process_time() - between)
        yardstick.append(between - started)
    return statistics.median(own) / statistics.median(yardstick)


def main() -> None:
    arrays = np.load(sys.argv[1])
    maps, masks, photos = (
        [arrays[name] for name in arrays if name.startswith(kind)]
        for kind in ("map", "mask", "photo")
    )
    masks = [mask * np.uint8(255) for mask in masks]
    print(json.dumps({"time": time_in_y(maps, masks, photos)} if photos else scores(maps, masks)))


if __name__ == "__main__":
    main()
