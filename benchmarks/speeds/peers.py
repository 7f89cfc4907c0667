"""The peers' side. It runs where popout is not installed, and prints seconds as JSON.

Its arguments are a peer, a number of processes, and the photo, mask and map of each sample.
"""

import io
import json
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cv2
import numpy as np
import py_sod_metrics
import pyvips
from PIL import Image
from smartcrop import SmartCrop


def saliency(create: str, photo: str, mask: str, map: str) -> None:
    _, found = getattr(cv2.saliency, create)().computeSaliency(cv2.imread(photo))
    cv2.imencode(".png", (found * 255).astype(np.uint8))


def grab_cut(bgr: np.ndarray, labels: np.ndarray) -> np.ndarray:
    cv2.grabCut(bgr, labels, None, None, None, 1, cv2.GC_INIT_WITH_MASK)
    return (labels & 1) * np.uint8(255)


def grab_cut_map(photo: str, mask: str, map: str) -> None:
    prior = cv2.imread(map, cv2.IMREAD_GRAYSCALE)
    labels = np.where(prior > prior.mean(), cv2.GC_PR_FGD, cv2.GC_PR_BGD).astype(np.uint8)
    cv2.imencode(".png", grab_cut(cv2.imread(photo), labels))


def grab_cut_box(photo: str, mask: str, map: str) -> None:
    bgr = cv2.imread(photo)
    labels, edge = np.full(bgr.shape[:2], cv2.GC_BGD, np.uint8), min(bgr.shape[:2]) // 20
    labels[edge:-edge, edge:-edge] = cv2.GC_PR_FGD
    cv2.imencode(".png", np.dstack([bgr, grab_cut(bgr, labels)]))


def smartcrop(save: bool, photo: str, mask: str, map: str) -> None:
    image = Image.open(photo).convert("RGB")
    box = SmartCrop().crop(image, 90, 160)["top_crop"]
    if save:
        part = image.crop((box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]))
        part.save(io.BytesIO(), "jpeg", quality=90)


def vips_crop(photo: str, mask: str, map: str) -> None:
    image = pyvips.Image.new_from_file(photo).autorot()
    width = min(image.width, round(image.height * 9 / 16))
    height = min(image.height, round(image.width * 16 / 9))
    part = image.smartcrop(width, height, interesting="attention")
    part.jpegsave_buffer(Q=90, subsample_mode="on")


def vips_thumbnail(photo: str, mask: str, map: str) -> None:
    small = pyvips.Image.thumbnail(photo, 180, height=320, crop="attention")
    small.jpegsave_buffer(Q=90, subsample_mode="on")


def scores(photo: str, mask: str, map: str) -> None:
    found, truth = (cv2.imread(path, cv2.IMREAD_GRAYSCALE) for path in (map, mask))
    for name in ("MAE", "Fmeasure", "Smeasure", "Emeasure", "WeightedFmeasure"):
        getattr(py_sod_metrics, name)().step(found, truth)


PEERS = {
    "OpenCV fine grained": partial(saliency, "StaticSaliencyFineGrained_create"),
    "OpenCV spectral residual": partial(saliency, "StaticSaliencySpectralResidual_create"),
    "GrabCut from the map": grab_cut_map,
    "GrabCut from a box": grab_cut_box,
    "smartcrop box": partial(smartcrop, False),
    "smartcrop": partial(smartcrop, True),
    "pyvips": vips_crop,
    "pyvips thumbnail": vips_thumbnail,
    "PySODMetrics": scores,
}


def seconds(peer: str, sample: list[str]) -> tuple[float, float]:
    """By the wall clock, and of the CPU."""
    warnings.simplefilter("ignore")  # Fmeasure announces its successor.
    pyvips.cache_set_max(0)  # Or it would remember the photo that warmed it.
    wall, cpu = time.perf_counter(), time.process_time()
    PEERS[peer](*sample)
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    peer, processes, *files = sys.argv[1:]
    warming, *samples = (files[start : start + 3] for start in range(0, len(files), 3))
    with ProcessPoolExecutor(int(processes), initializer=seconds, initargs=(peer, warming)) as pool:
        list(pool.map(time.sleep, [0.5] * int(processes)))
        started = time.perf_counter()
        wall, cpu = zip(*pool.map(partial(seconds, peer), samples), strict=True)
        print(json.dumps({"wall": wall, "cpu": cpu, "total": time.perf_counter() - started}))


if __name__ == "__main__":
    main()
