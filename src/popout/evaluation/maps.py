"""Reading and scoring a set of maps, on threads."""

import os
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

import numpy as np

from popout.errors import InputError
from popout.evaluation.entry import Case, Entry
from popout.evaluation.measures.scores import MapScores, score_map
from popout.evaluation.measures.segments import mask_and_segments
from popout.evaluation.summary import Accumulator, Evaluation
from popout.io.decode import name_of
from popout.io.depth import to_bytes
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.masks import (
    check_classes_occur,
    mask_for_map,
    mask_of,
    other_aspect,
    read_map,
    resized_map,
)
from popout.io.pairing import MapPair, Sources, pair_maps
from popout.io.photo import Photo
from popout.networks.hardware import Hardware
from popout.prefetch import prefetch
from popout.scene import Scene

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_THREAD = 4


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
    """Score saliency maps against masks.

    Folders are paired by name, and sequences by position. A map of another size is resized to its
    mask, with a warning if its aspect ratio differs.

    Parameters
    ----------
    maps, masks : folder, or one or several of path, bytes, PIL image or array
        Arrays are HxW, or NxHxW for several. Floats are in 0..1. `masks` may also be the file or
        folder of a COCO, LabelMe or YOLO export.
    images : the same, optional
        The photos, which add the per-segment measures. Arrays are RGB, not OpenCV's BGR.
    subset : bool
        Whether masks in a folder may go without a map.
    classes : int, str or several of them
        The labels that are the subject: numbers, colours as `"128,0,0"`, or names, from annotations
        or from the names of the masks' files. By default everything but the background.
    mask_orientation : {"upright", "stored"}, optional
        Whether masks were drawn after or before EXIF turned their photos. Needed only where the
        sizes do not show it.
    threads : int, optional
        By default every core.

    Returns
    -------
    Evaluation

    Raises
    ------
    InputError
        If a picture cannot be read or paired, or a mask is ambiguous.
    SettingError
        If a setting is out of range.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> scores = popout.evaluate([np.roll(mask, 6, axis=1) * 0.8], [mask])
    >>> scores.dice, scores.mae
    (0.75, 0.09375)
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
    accumulator = Accumulator()
    with closing(in_order(_score, pairs, threads)) as outcomes:
        for pair, (scores, misfit) in zip(pairs, outcomes, strict=True):
            accumulator.add(pair.name, scores)
            if misfit:
                warn(f"{_map_name(pair)}: {misfit}; it is stretched to fit")
            advance()
    evaluation = accumulator.finished()
    if evaluation.empty_masks == evaluation.count:
        check_classes_occur(pair.mask for pair in pairs)
    return evaluation


def entry_of_maps(name: str, pairs: Sequence[MapPair], evaluation: Evaluation) -> Entry:
    def case(index: int) -> Case:
        pair = pairs[index]
        if pair.photo is None:
            saliency = read_map(pair.map)
            return Case(None, mask_for_map(pair.mask, saliency), saliency)
        photo = Photo(pair.photo)
        return Case(photo, mask_of(photo, pair.mask).pixels, read_map(pair.map))

    return Entry(name, evaluation, case)


def _score(pair: MapPair) -> tuple[MapScores, str | None]:
    """The scores, and how the map's shape differs from the mask's, if it does."""
    try:
        if pair.photo is None:
            saliency = read_map(pair.map)
            mask, segments = mask_for_map(pair.mask, saliency), None
        else:
            mask, segments = mask_and_segments(pair.mask, Scene(Photo(pair.photo)))
            saliency = read_map(pair.map)
        size = (mask.shape[1], mask.shape[0])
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


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Generator[Result, None, None]:
    """Like an executor's `map`, but it works only a few items ahead, so results cannot pile up."""
    workers = Hardware.claimed(threads=threads).threads
    pool = ThreadPoolExecutor(workers)
    futures = (pool.submit(job, item) for item in items)
    try:
        for future in prefetch(futures, lambda: _AHEAD_PER_THREAD * workers):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
