"""Reading and scoring a set of maps."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from popout.arrays import Ints
from popout.errors import InputError
from popout.evaluation.samples import Sample, Sources, find_samples
from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.summary import Evaluation, summarise
from popout.features.graph_segments import graph_segments
from popout.features.maps import resized
from popout.io.masks import read_map, read_mask
from popout.io.photo import Photo
from popout.networks.hardware import Hardware, available_threads
from popout.scene import Scene


def evaluate(
    maps: Sources,
    masks: Sources,
    images: Sources | None = None,
    *,
    subset: bool = False,
    threads: int | None = None,
) -> Evaluation:
    """Score saliency maps against masks. Each is a folder, a file, an array or a sequence of them.

    Folders are paired by name and sequences by position. The photos in `images` add the
    per-segment measures. With `subset`, masks in a folder may go without a map.
    """
    return evaluate_samples(find_samples(maps, masks, images, subset=subset), threads)


def evaluate_samples(
    samples: Sequence[Sample],
    threads: int | None = None,
    advance: Callable[[], None] = lambda: None,
) -> Evaluation:
    """`advance` is called after each sample. A bad file stops the run, as the mean needs all."""
    hardware = Hardware(threads=available_threads() if threads is None else threads)
    pool = ThreadPoolExecutor(hardware.threads)

    def scores() -> Iterator[MapScores]:
        for one in pool.map(_score, samples):
            advance()
            yield one

    try:
        return summarise(scores(), (sample.name for sample in samples))
    finally:
        pool.shutdown(cancel_futures=True)


def _score(sample: Sample) -> MapScores:
    try:
        mask = read_mask(sample.mask)
        size = (mask.shape[1], mask.shape[0])
        segments = None
        if sample.photo is not None:
            scene = Scene(Photo(sample.photo))
            read_mask(sample.mask, scene.size)  # Raises if the aspect ratios differ.
            segments = photo_segments(scene, size)
        return score_map(read_map(sample.map, size), mask, segments)
    except InputError as error:
        if isinstance(sample.map, np.ndarray):
            raise InputError(f"pair {sample.name}: {error}") from error
        raise


def photo_segments(scene: Scene, size: tuple[int, int]) -> Ints:
    """The over-segmentation of the per-segment measures, at a mask's (width, height)."""
    # Labels are only ever enlarged, since shrinking could drop one.
    smaller = (min(size[0], scene.size[0]), min(size[1], scene.size[1]))
    labels = graph_segments(resized(scene.rgb, smaller), sigma=0.5, scale=50, min_size=50)
    return np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT))
