"""Priors of many kinds for a labelled photo, on which the default refiner is fitted."""

from collections.abc import Callable

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray
from popout.detectors import detector_class
from popout.features.graph_segments import graph_segments
from popout.features.histograms import region_means, region_vectors
from popout.features.maps import resized, stretched
from popout.features.odds import sigmoid
from popout.features.regions import region_graph
from popout.networks.hardware import Hardware
from popout.refinement.initial_region import spatial_weights
from popout.scene import Scene

Maker = Callable[[Scene, BoolArray, np.random.Generator], FloatArray]


def _method(name: str) -> Maker:
    def make(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
        prior = detector_class(name).configured("default", {}).load(Hardware())(scene)
        return resized(prior, scene.size)

    return make


def _blurred(values: np.ndarray, sigma: float) -> FloatArray:
    return np.asarray(cv2.GaussianBlur(values.astype(np.float32), (0, 0), sigma))


def centre(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    spread = random.uniform(0.2, 0.35)
    y, x = (cv2.getGaussianKernel(side, spread * side) for side in mask.shape)
    return stretched(y * x.T)


def detail(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    """Blobs on busy places, as models of eye fixation give."""
    small = resized(scene.lab(), (64, 64))
    energy = np.square(small - _blurred(small, 2)).sum(axis=2)
    return resized(stretched(_blurred(energy, random.uniform(1, 4)) ** 0.7), scene.size)


def segment_contrast(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    """Flat segments by colour contrast, often dimmed towards the frame."""
    small = resized(scene.lab(), (scene.size[0] // 3, scene.size[1] // 3))
    regions = region_graph(graph_segments(small, sigma=0.5, scale=120, min_size=25))
    colours = region_vectors(regions.labels, small)
    distances = np.linalg.norm(colours[:, None] - colours, axis=2)
    contrast = (distances * spatial_weights(regions, 0.45)) @ regions.areas
    if random.random() < 0.7:
        central = region_means(regions.labels, centre(scene, regions.labels > 0, random))
        framed = regions.frame_lengths / np.sqrt(regions.areas)
        contrast = contrast * central * (framed < random.uniform(0.5, 1.5))
    return resized(stretched(contrast)[regions.labels], scene.size)


def blurred_truth(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    return _blurred(mask, random.uniform(1, 10))


def _clouds(scene: Scene, cells: int, random: np.random.Generator) -> FloatArray:
    noise = random.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(noise, scene.size, interpolation=cv2.INTER_CUBIC))


def unsure_truth(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    """Errs as networks do: mostly sure, with whole parts missed, added or left grey."""
    sureness = random.uniform(4, 9)
    doubts = _clouds(scene, 6, random) + 0.4 * _clouds(scene, 24, random)
    log_odds = 2 * blurred_truth(scene, mask, random) - 1 + random.uniform(0.1, 0.6) * doubts
    return sigmoid(sureness * log_odds)


def hazy_truth(scene: Scene, mask: BoolArray, random: np.random.Generator) -> FloatArray:
    """The right place under clouds of error."""
    haze = sigmoid(1.5 * _clouds(scene, 7, random) - 1)
    return stretched(blurred_truth(scene, mask, random) + random.uniform(0.6, 1.6) * haze)


STRONG: dict[str, Maker] = {"unsure truth": unsure_truth, "blurred truth": blurred_truth}
WEAK: dict[str, Maker] = {
    "ft": _method("ft"),
    "centre": centre,
    "detail": detail,
    "segment contrast": segment_contrast,
    "hazy truth": hazy_truth,
}
# Crisp but often wrong: called weak, these would teach the model to distrust good maps too.
MIDDLING: dict[str, Maker] = {"transfer": _method("transfer")}
