"""Reading and scoring a set of maps."""

from collections.abc import Callable, Sequence
from contextlib import closing

import cv2
import numpy as np

from popout.arrays import Bools, Ints
from popout.errors import InputError
from popout.evaluation.entry import Case, Entry
from popout.evaluation.samples import Sample, Sources, find_samples
from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.summary import Evaluation, Summary
from popout.evaluation.threads import in_order
from popout.features.graph_segments import graph_segments
from popout.features.maps import resized
from popout.io.masks import read_map, read_mask
from popout.io.photo import Photo, Source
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
    summary = Summary()
    with closing(in_order(_score, samples, threads)) as scores:
        for sample, one in zip(samples, scores, strict=True):
            summary.add(sample.name, one)
            advance()
    return summary.finished()


def entry_of_maps(name: str, samples: Sequence[Sample], evaluation: Evaluation) -> Entry:
    def case(index: int) -> Case:
        sample = samples[index]
        photo = None if sample.photo is None else Photo(sample.photo)
        return Case(photo, read_mask(sample.mask), read_map(sample.map))

    return Entry(name, evaluation, case)


def _score(sample: Sample) -> MapScores:
    try:
        if sample.photo is None:
            mask, segments = read_mask(sample.mask), None
        else:
            mask, segments = mask_and_segments(sample.mask, Scene(Photo(sample.photo)))
        return score_map(read_map(sample.map, (mask.shape[1], mask.shape[0])), mask, segments)
    except InputError as error:
        if isinstance(sample.map, np.ndarray):
            raise InputError(f"pair {sample.name}: {error}") from error
        raise


def mask_and_segments(source: Source, scene: Scene) -> tuple[Bools, Ints]:
    """A photo's mask at its own size, and the photo's segments at that size."""
    mask = read_mask(source)
    size = (mask.shape[1], mask.shape[0])
    if size != scene.photo.size:
        read_mask(source, scene.size)  # Raises if the aspect ratios differ.
    return mask, photo_segments(scene, size)


def photo_segments(scene: Scene, size: tuple[int, int]) -> Ints:
    """The over-segmentation of the per-segment measures, at a mask's (width, height)."""
    # Labels are only ever enlarged, since shrinking could drop one.
    smaller = (min(size[0], scene.size[0]), min(size[1], scene.size[1]))
    labels = graph_segments(resized(scene.rgb, smaller), sigma=0.5, scale=50, min_size=50)
    return np.asarray(cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST_EXACT))
