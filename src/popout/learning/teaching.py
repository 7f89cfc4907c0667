"""The steps from labelled examples to a model."""

from collections.abc import Iterable
from numbers import Integral

import numpy as np

from popout.errors import InputError, SettingError
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.masks import check_classes_occur
from popout.io.pairing import Sources
from popout.learning.course import Course
from popout.learning.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS
from popout.learning.examples import Example, listed_examples
from popout.learning.layout import DETAIL_RANGE, Layout
from popout.learning.model import Model, ModelSource, as_model, running_descriptor
from popout.learning.sample import FOLDS
from popout.learning.survey import survey
from popout.learning.validation import THRESHOLDS, Choice
from popout.networks.hardware import Hardware
from popout.parameters import unknown
from popout.progress import Progress, shown, silent

STORED_WINDOWS, STORED_PIXELS = 6_000, 20_000


def learn(
    images: Sources,
    masks: Sources | None = None,
    *,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    descriptor: str | None = None,
    add: ModelSource | None = None,
    detail: int | None = None,
    device: str = "cpu",
    threads: int | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn a subject from photos and their masks, or from RGBA cut-outs alone.

    `images` and `masks` are two folders, paired by name, or two lists of what `detect` takes.
    `descriptor` is "dinov2" (the default), "compact" or "gist". `add` is a model to extend; it is
    left unchanged. `detail` is the number of windows along a square photo's side, by default
    chosen from how thin the subject is.
    """
    earlier = None if add is None else as_model(add)
    name = descriptor or (earlier.descriptor if earlier else DEFAULT_DESCRIPTOR)
    _check_settings(name, detail, earlier)
    hardware = Hardware.claimed(device, threads)
    examples = listed_examples(images, masks, Reading.of(classes, mask_orientation))
    surveyed = survey(shown(examples, "Reading", progress))
    thicknesses, sides = surveyed.thicknesses, surveyed.sides
    shows_subject = thicknesses > 0
    if not shows_subject.any():
        check_classes_occur(example.mask for example in examples if example.mask)
    if earlier:
        assets, layout = earlier.assets, earlier.layout
        describer = running_descriptor(earlier, hardware)
    elif shows_subject.any():
        assets = DESCRIPTORS[name].current_assets()
        layout = Layout.suited_to(thicknesses[shows_subject], sides, detail)
        describer = DESCRIPTORS[name](assets, hardware)
    else:
        raise InputError("every mask is empty; at least one must show the subject")

    before = (earlier.examples, earlier.examples_with_subject) if earlier else (0, 0)
    with_subject = before[1] + int(shows_subject.sum())
    course = Course(describer, layout, earlier, with_subject > 1, progress)
    matcher, classifier = course.run(_queued(examples, shows_subject, *before))
    dice_sums = earlier.dice_sums if earlier else np.zeros((2, len(THRESHOLDS)), np.float32)
    for _, curves in course.curves:
        dice_sums = dice_sums + curves
    validated = len(course.curves) + (earlier.validated if earlier else 0)
    choice = Choice.best_for(dice_sums, validated)
    scores = [(example, choice.dice(curves)) for example, curves in course.curves]
    return Model(
        descriptor=name,
        examples=before[0] + len(examples),
        examples_with_subject=with_subject,
        scores=tuple(sorted(scores, key=lambda score: score[1])),
        layout=layout,
        faint_peak=course.faint_peak,
        assets=assets,
        matcher=matcher,
        classifier=classifier,
        windows=course.windows.sample().thinned(STORED_WINDOWS, course.random),
        pixels=course.pixels.sample().thinned(STORED_PIXELS, course.random),
        dice_sums=dice_sums,
        validated=validated,
        labels=surveyed.labels,
    )


def _check_settings(descriptor: str, detail: int | None, earlier: Model | None) -> None:
    if descriptor not in DESCRIPTORS:
        raise unknown("descriptor", descriptor, DESCRIPTORS)
    low, high = DETAIL_RANGE
    if detail is not None and not (isinstance(detail, Integral) and low <= detail <= high):
        raise SettingError(f"detail must be a whole number from {low} to {high}, not {detail!r}")
    if earlier and (descriptor != earlier.descriptor or detail not in (None, earlier.layout.cells)):
        raise SettingError(
            f"a model keeps its descriptor ({earlier.descriptor}) and detail "
            f"({earlier.layout.cells}) when examples are added"
        )


def _queued(
    examples: list[Example], shows_subject: Iterable[bool], earlier: int, earlier_with_subject: int
) -> list[tuple[Example, int]]:
    """Each example with its fold, in an order whose start represents them all.

    Examples with and without the subject take turns, and each kind goes round the folds.
    """
    turns = {True: earlier_with_subject, False: earlier - earlier_with_subject}
    kinds = [bool(shows) for shows in shows_subject]
    ranked = []
    for index in np.random.default_rng(0).permutation(len(examples)):
        ranked.append((turns[kinds[index]], examples[index]))
        turns[kinds[index]] += 1
    return [(example, turn % FOLDS) for turn, example in sorted(ranked, key=lambda r: r[0])]
