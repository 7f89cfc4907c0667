"""The steps from labelled examples to a model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from numbers import Integral
from typing import TypeVar

import numpy as np

from popout.arrays import Bytes, Floats
from popout.errors import InputError, SettingError
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.learning.classifier import Classifier, fit_classifier, pixel_sample
from popout.learning.cues import Transferred, pixel_cues, transferred
from popout.learning.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, Descriptor
from popout.learning.examples import Example, Sources, listed_examples
from popout.learning.layout import DETAIL_RANGE, Layout, thickness
from popout.learning.matcher import Matcher, MatcherFit, faint_peak, window_sample
from popout.learning.model import Model, ModelSource, as_model, running_descriptor
from popout.learning.sample import FOLDS, Reservoir
from popout.learning.validation import THRESHOLDS, Choice, dice_curve
from popout.learning.views import View, views_of
from popout.networks.hardware import Hardware, available_threads
from popout.parameters import unknown
from popout.refinement import refiner_class
from popout.scene import Scene

HELD_EXAMPLES = 60
FITTED_WINDOWS, STORED_WINDOWS = 32_000, 6_000
FITTED_PIXELS, STORED_PIXELS = 120_000, 20_000

Item = TypeVar("Item")
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Given a step's name and its number of items, gives a function to call after each item."""


def _silent(step: str, total: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def _shown(items: Sequence[Item], step: str, progress: Progress) -> Iterator[Item]:
    if items:
        with progress(step, len(items)) as advance:
            for item in items:
                yield item
                advance()


def learn(
    images: Sources,
    masks: Sources | None = None,
    *,
    descriptor: str | None = None,
    add: ModelSource | None = None,
    detail: int | None = None,
    device: str = "cpu",
    threads: int | None = None,
    progress: Progress = _silent,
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
    hardware = Hardware(device, available_threads() if threads is None else threads)
    examples = listed_examples(images, masks)
    # Reading everything first finds a bad file in seconds, not after an hour of learning.
    thicknesses, sides = np.transpose([*map(_measured, _shown(examples, "Reading", progress))])
    shows_subject = thicknesses > 0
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
    course = _Course(describer, layout, earlier, with_subject > 1, progress)
    matcher, classifier = course.run(_queued(examples, shows_subject, *before))
    dice_sums = sum((curves for _, curves in course.curves), np.zeros((2, len(THRESHOLDS)), "f4"))
    dice_sums += earlier.dice_sums if earlier else 0
    validated = len(course.curves) + (earlier.validated if earlier else 0)
    choice = Choice.best_for(dice_sums / max(validated, 1))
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


def _measured(example: Example) -> tuple[float, float]:
    photo, mask = example.read()
    photo.reduced(1)  # A JPEG is decoded only on demand.
    return thickness(mask), mask.size**0.5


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


@dataclass(eq=False)
class _Lesson:
    """An example at working size."""

    name: str
    fold: int
    rgb: Bytes
    mask: Floats
    views: list[View]
    maps: Transferred | None = None


class _Course:
    """One run of learning. Memory is bounded: only `HELD_EXAMPLES` are kept after they are seen."""

    def __init__(
        self,
        descriptor: Descriptor,
        layout: Layout,
        earlier: Model | None,
        validates: bool,
        progress: Progress,
    ) -> None:
        self._descriptor, self._layout = descriptor, layout
        self._validates, self._progress = validates, progress
        self._refiner = refiner_class("default").configured("default", {})
        self.random = np.random.default_rng(0)
        self.windows = Reservoir(FITTED_WINDOWS, self.random)
        self.pixels = Reservoir(FITTED_PIXELS, self.random)
        self.curves: list[tuple[str, Floats]] = []
        self.faint_peak = earlier.faint_peak if earlier else 0.0
        if earlier:
            self.windows.add(earlier.windows)
        # Pixels of an example that had to be matched to itself would overrate the matcher.
        if earlier and (earlier.validated or not validates):
            self.pixels.add(earlier.pixels)

    def run(self, queue: list[tuple[Example, int]]) -> tuple[Matcher, Classifier]:
        first, rest = queue[:HELD_EXAMPLES], queue[HELD_EXAMPLES:]
        held = [self._study(*entry) for entry in _shown(first, "Describing", self._progress)]
        self.faint_peak = self.faint_peak or faint_peak(self.windows.sample())
        fit = MatcherFit(self.windows.sample(), self.random)
        folds = {fold for _, fold in queue}
        matchers = {fold: fit.matcher(fold if self._validates else None) for fold in folds}

        # The classifier learns from held-out maps, since those are what new photos will get.
        for lesson in _shown(held, "Matching", self._progress):
            cues = self._cues(lesson, matchers[lesson.fold])
            self.pixels.add(pixel_sample(cues, lesson.mask, lesson.fold, self.random))
        pixels = self.pixels.sample()
        scorers = {f: (matchers[f], fit_classifier(pixels, f)) for f in folds if self._validates}
        for lesson in _shown(held if scorers else [], "Validating", self._progress):
            self._score(lesson, *scorers[lesson.fold])

        held.clear()
        for entry in _shown(rest, "Learning the rest", self._progress):
            lesson = self._study(*entry)
            if scorers:
                self._score(lesson, *scorers[lesson.fold])
        if rest:
            fit = MatcherFit(self.windows.sample(), self.random)
        return fit.matcher(), fit_classifier(pixels)

    def _study(self, example: Example, fold: int) -> _Lesson:
        photo, full_mask = example.read()
        rgb = self._layout.working_picture(photo)
        mask = resized(full_mask.astype(np.float32), (rgb.shape[1], rgb.shape[0]))
        views = views_of(rgb, self._descriptor, self._layout.cells)
        self.windows.add(window_sample(views, mask, fold))
        return _Lesson(example.name, fold, rgb, mask, views)

    def _cues(self, lesson: _Lesson, matcher: Matcher) -> Floats:
        cells = self._layout.cells
        if lesson.maps is None:
            lesson.maps = transferred(lesson.rgb, lesson.views, matcher, cells, self.faint_peak)
        return pixel_cues(lesson.rgb, lesson.maps, cells)

    def _score(self, lesson: _Lesson, matcher: Matcher, classifier: Classifier) -> None:
        plain = classifier(self._cues(lesson, matcher)).reshape(lesson.mask.shape)
        scene = Scene(Photo(lesson.rgb))
        refined = resized(self._refiner(scene, resized(plain, scene.size)), scene.photo.size)
        curves = [dice_curve(saliency, lesson.mask > 0.5) for saliency in (plain, refined)]
        self.curves.append((lesson.name, np.stack(curves)))
