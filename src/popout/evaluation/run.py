"""Reading and scoring a set of maps."""

from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from popout.errors import InputError
from popout.evaluation.entry import Case, Entry
from popout.evaluation.samples import Sample, Sources, find_samples
from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.segments import mask_and_segments
from popout.evaluation.summary import Evaluation, Summary
from popout.evaluation.threads import in_order
from popout.io.masks import read_map, read_mask
from popout.io.photo import Photo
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
