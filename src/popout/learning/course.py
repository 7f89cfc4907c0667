"""One run of fitting and cross-validation over a queue of examples."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import Bytes, Floats
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.learning.classifier import Classifier
from popout.learning.classifier_fit import fit_classifier, pixel_sample, unvalidated_classifier
from popout.learning.cues import Transferred, pixel_cues, transferred
from popout.learning.descriptors import Descriptor
from popout.learning.examples import Example
from popout.learning.layout import Layout
from popout.learning.matcher import Matcher, MatcherFit, faint_peak, window_sample
from popout.learning.model import Model
from popout.learning.sample import Reservoir
from popout.learning.validation import dice_curve
from popout.learning.views import View, views_of
from popout.progress import Progress, shown
from popout.refinement import refiner_class
from popout.scene import Scene

HELD_EXAMPLES = 60
FITTED_WINDOWS, FITTED_PIXELS = 32_000, 120_000


@dataclass(eq=False)
class _Lesson:
    """An example at working size."""

    name: str
    fold: int
    rgb: Bytes
    mask: Floats
    views: list[View]
    maps: Transferred | None = None


class Course:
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
            self.pixels.add(earlier.pixels)

    def run(self, queue: list[tuple[Example, int]]) -> tuple[Matcher, Classifier]:
        first, rest = queue[:HELD_EXAMPLES], queue[HELD_EXAMPLES:]
        held = [self._study(*entry) for entry in shown(first, "Describing", self._progress)]
        self.faint_peak = self.faint_peak or faint_peak(self.windows.sample())
        fit = MatcherFit(self.windows.sample(), self.random)
        folds = {fold for _, fold in queue}
        matchers = {fold: fit.matcher(fold if self._validates else None) for fold in folds}

        # The classifier learns from held-out maps, since those are what new photos will get.
        for lesson in shown(held, "Matching", self._progress):
            cues = self._cues(lesson, matchers[lesson.fold])
            self.pixels.add(pixel_sample(cues, lesson.mask, lesson.fold, self.random))
        pixels = self.pixels.sample()
        scorers = {f: (matchers[f], fit_classifier(pixels, f)) for f in folds if self._validates}
        for lesson in shown(held if scorers else [], "Validating", self._progress):
            self._score(lesson, *scorers[lesson.fold])

        held.clear()
        for entry in shown(rest, "Learning the rest", self._progress):
            lesson = self._study(*entry)
            if scorers:
                self._score(lesson, *scorers[lesson.fold])
        if rest:
            fit = MatcherFit(self.windows.sample(), self.random)
        classifier = fit_classifier(pixels) if self._validates else unvalidated_classifier(pixels)
        return fit.matcher(), classifier

    def _study(self, example: Example, fold: int) -> _Lesson:
        photo, full_mask = example.read()
        rgb = self._layout.working_picture(photo)
        mask = resized(full_mask.pixels.astype(np.float32), (rgb.shape[1], rgb.shape[0]))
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
