"""Reading and scoring a set of maps."""

import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from popout.errors import InputError
from popout.evaluation.entry import Case, Entry
from popout.evaluation.scores import MapScores, score_map
from popout.evaluation.segments import mask_and_segments
from popout.evaluation.summary import Evaluation, Summary
from popout.evaluation.threads import in_order
from popout.io.decode import name_of
from popout.io.depth import to_bytes
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.masks import (
    check_classes_occur,
    mask_of,
    other_aspect,
    read_map,
    read_mask,
    resized_map,
)
from popout.io.pairing import MapPair, Sources, pair_maps
from popout.io.photo import Photo
from popout.scene import Scene


def evaluate(
    maps: Sources,
    masks: Sources,
    images: Sources | None = None,
    *,
    subset: bool = False,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    threads: int | None = None,
) -> Evaluation:
    """Score saliency maps against masks. Each is a folder, a file, an array or a sequence of them.

    Folders are paired by name and sequences by position. The photos in `images` add the
    per-segment measures. With `subset`, masks in a folder may go without a map.
    """
    reading = Reading.of(classes, mask_orientation)
    return evaluate_pairs(pair_maps(maps, masks, images, subset=subset, reading=reading), threads)


def evaluate_pairs(
    pairs: Sequence[MapPair],
    threads: int | None = None,
    advance: Callable[[], None] = lambda: None,
    warn: Callable[[str], None] = lambda message: warnings.warn(message, stacklevel=4),
) -> Evaluation:
    """`advance` is called after each pair. A bad file stops the run, as the mean needs all."""
    summary = Summary()
    with closing(in_order(_score, pairs, threads)) as outcomes:
        for pair, (scores, misfit) in zip(pairs, outcomes, strict=True):
            summary.add(pair.name, scores)
            if misfit:
                warn(f"{_map_name(pair)}: {misfit}; it is stretched to fit")
            advance()
    evaluation = summary.finished()
    if evaluation.empty_masks == evaluation.count:
        check_classes_occur(pair.mask for pair in pairs)
    return evaluation


def entry_of_maps(name: str, pairs: Sequence[MapPair], evaluation: Evaluation) -> Entry:
    def case(index: int) -> Case:
        pair = pairs[index]
        if pair.photo is None:
            return Case(None, read_mask(pair.mask), read_map(pair.map))
        photo = Photo(pair.photo)
        return Case(photo, mask_of(photo, pair.mask).pixels, read_map(pair.map))

    return Entry(name, evaluation, case)


def _score(pair: MapPair) -> tuple[MapScores, str | None]:
    """The scores, and how the map's shape differs from the mask's, if it does."""
    try:
        if pair.photo is None:
            mask, segments = read_mask(pair.mask), None
        else:
            mask, segments = mask_and_segments(pair.mask, Scene(Photo(pair.photo)))
        size, saliency = (mask.shape[1], mask.shape[0]), read_map(pair.map)
        misfit = other_aspect(saliency.shape[::-1], size)
        # As bytes and under the same name, so that a large map of floats is freed.
        saliency = to_bytes(resized_map(saliency, size), (0, 1))  # type: ignore[assignment]
        return score_map(saliency, mask, segments), misfit
    except InputError as error:
        if isinstance(pair.map, np.ndarray):
            raise type(error)(f"pair {pair.name}: {error}") from error
        raise


def _map_name(pair: MapPair) -> str:
    return name_of(pair.map) if isinstance(pair.map, str | os.PathLike) else f"pair {pair.name}"
