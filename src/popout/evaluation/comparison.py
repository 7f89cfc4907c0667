"""Running several methods on one set of photos and masks."""

import statistics
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray
from popout.errors import AmbiguousError, InputError
from popout.evaluation.contenders import Contender
from popout.evaluation.entry import Case, Entry
from popout.evaluation.maps import in_order
from popout.evaluation.measures.histograms import ratio
from popout.evaluation.measures.scores import MapScores, score_map
from popout.evaluation.measures.segments import mask_and_segments
from popout.evaluation.summary import Accumulator
from popout.features.maps import resized
from popout.io.masks import check_classes_occur, mask_of
from popout.io.pairing import Pair
from popout.io.photo import Photo
from popout.pipeline import Pipeline
from popout.progress import Progress, silent
from popout.result import Subject
from popout.scene import Scene


def compare(
    pairs: Sequence[Pair],
    contenders: Sequence[Contender],
    *,
    threads: int | None = None,
    timed: int = 0,
    clock: Callable[[], float] = time.process_time,
    progress: Progress = silent,
    skipped: Callable[[InputError], None] | None = None,
) -> list[Entry]:
    """Score each contender on every pair of photo and mask.

    Parameters
    ----------
    pairs : sequence of Pair
        From `popout.io.pairing.pair`, which also takes the classes to score.
    contenders : sequence of Contender
        From `popout.evaluation.contenders.contenders`.
    threads : int, optional
        Photos to score at once, by default one for each core.
    timed : int
        The number of photos, evenly spaced, to time each contender on.
    clock : callable
        Gives the time in seconds, by default this process's CPU time.
    progress : callable
        As in `popout.learn`.
    skipped : callable, optional
        Takes the error of a pair that cannot be read, which is then left out for all contenders.

    Returns
    -------
    list of Entry
        One for each contender, with its `label`, `evaluation` and `milliseconds`.

    Raises
    ------
    InputError
        If a mask is ambiguous, or without `skipped` if a pair cannot be read.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> photo = np.where(mask[..., None], (220, 40, 30), (60, 120, 70)).astype(np.uint8)
    >>> import tempfile
    >>> from PIL import Image
    >>> from popout.evaluation.contenders import contenders
    >>> from popout.io.pairing import pair
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Image.fromarray(photo).save(f"{folder}/a.png")
    ...     Image.fromarray(mask).save(f"{folder}/a_mask.png")
    ...     (entry,) = compare(pair(folder, folder), contenders(["ft"], refine=False))
    >>> entry.label, entry.evaluation.dice > 0.9
    ('ft', True)
    """
    pipelines = [contender.pipeline for contender in contenders]

    def attempt(pair: Pair) -> list[MapScores] | InputError:
        try:
            return score_pair(pipelines, pair)
        except InputError as error:
            return error

    accumulators = [Accumulator() for _ in contenders]
    scored: list[Pair] = []
    with (
        progress("Scoring", len(pairs)) as advance,
        closing(in_order(attempt, pairs, threads)) as outcomes,
    ):
        for pair, outcome in zip(pairs, outcomes, strict=True):
            if not isinstance(outcome, InputError):
                scored.append(pair)
                for accumulator, scores in zip(accumulators, outcome, strict=True):
                    accumulator.add(pair.name, scores)
            elif skipped is None or isinstance(outcome, AmbiguousError):
                raise outcome
            else:
                skipped(outcome)
            advance()
    evaluations = [accumulator.finished() for accumulator in accumulators]
    if evaluations[0].empty_masks == len(scored):
        check_classes_occur(pair.labels for pair in scored)

    count = min(timed, len(scored))
    spread = [scored[index * len(scored) // count] for index in range(count)]
    with progress("Timing", count) as advance:
        times = _milliseconds(pipelines, spread, clock, advance)
    return [
        Entry(
            contender.name,
            evaluation,
            partial(_case, contender.pipeline, scored),
            refined=contender.pipeline.refiner is not None,
            milliseconds=milliseconds,
        )
        for contender, evaluation, milliseconds in zip(contenders, evaluations, times, strict=True)
    ]


def score_pair(pipelines: Sequence[Pipeline], pair: Pair) -> list[MapScores]:
    """The scores of each pipeline. They share the photo's features, and equal methods a prior."""
    scene = Scene(Photo(pair.first, min(pipeline.max_megapixels for pipeline in pipelines)))
    mask, segments = mask_and_segments(pair.labels, scene)
    priors: dict[Hashable, FloatArray] = {}
    scores = []
    for pipeline in pipelines:
        if pipeline.detector not in priors:
            priors[pipeline.detector] = pipeline.prior(scene)
        scores.append(_scores(pipeline.subject(scene, priors[pipeline.detector]), mask, segments))
    return scores


def _scores(subject: Subject, mask: BoolArray, segments: IntArray) -> MapScores:
    saliency = resized(subject.map, (mask.shape[1], mask.shape[0]))
    scores = score_map(saliency, mask, segments)
    chosen = saliency > subject.threshold
    areas = np.count_nonzero(chosen) + np.count_nonzero(mask)
    scores.measures["mask_dice"] = float(ratio(2 * np.count_nonzero(chosen & mask), areas))
    return scores


def _milliseconds(
    pipelines: Sequence[Pipeline],
    pairs: Iterable[Pair],
    clock: Callable[[], float],
    advance: Callable[[], None],
) -> list[float | None]:
    """Median times from a decoded photo to its map.

    Scoring has warmed every pipeline up, but cannot time them: there the first to need a feature
    pays for all. Here each runs alone, on a scene of its own.
    """
    seconds: list[list[float]] = [[] for _ in pipelines]
    for pair in pairs:
        rgb = Photo(pair.first, pipelines[0].max_megapixels).analysed().flattened()
        for pipeline, times in zip(pipelines, seconds, strict=True):
            started = clock()
            _ = pipeline(rgb).map
            times.append(clock() - started)
        advance()
    return [1e3 * statistics.median(times) if times else None for times in seconds]


def _case(pipeline: Pipeline, pairs: Sequence[Pair], index: int) -> Case:
    subject = pipeline(pairs[index].first)
    return Case(subject.photo, mask_of(subject.photo, pairs[index].labels).pixels, subject.map)
