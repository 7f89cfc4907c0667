"""One run of learning: fitting the matcher and the classifier, and cross-validating them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.learning.classifier import (
    Classifier,
    pixel_sample,
    unvalidated_classifier,
    validated_classifiers,
)
from popout.learning.cues import TransferredMaps, pixel_cues, transferred
from popout.learning.descriptors import Descriptor
from popout.learning.examples import Example
from popout.learning.layout import Layout
from popout.learning.matcher import Matcher, MatcherFit, faint_peak, window_sample
from popout.learning.model import Model
from popout.learning.sample import FOLDS, Reservoir
from popout.learning.validation import dice_curve
from popout.learning.views import View, view_count, views_of
from popout.progress import Progress, tracked
from popout.refinement import refiner_class
from popout.scene import Scene

HELD_EXAMPLES = 60
FITTED_WINDOWS, FITTED_PIXELS = 32_000, 120_000
CELLS_TO_LEARN, MOST_CELLS_AN_EXAMPLE = 12_000, 1800
"""Few examples are each seen in more ways than detection can afford."""


def queued(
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
class PreparedExample:
    """An example at working size."""

    name: str
    fold: int
    rgb: UInt8Array
    mask: FloatArray
    views: list[View]
    maps: TransferredMaps | None = None


class Trainer:
    """One run of learning. Memory is bounded: only `HELD_EXAMPLES` are kept after they are seen."""

    def __init__(
        self,
        descriptor: Descriptor,
        layout: Layout,
        views: int,
        earlier: Model | None,
        usual_share: float,
        validates: bool,
        progress: Progress,
    ) -> None:
        self._descriptor, self._layout = descriptor, layout
        self._views_to_detect = self._views_to_learn = views
        self._usual_share = usual_share
        self._validates, self._progress = validates, progress
        self._refiner = refiner_class("default").configured("default", {})
        self.random = np.random.default_rng(0)
        self.windows = Reservoir(FITTED_WINDOWS, self.random)
        self.pixels = Reservoir(FITTED_PIXELS, self.random)
        self.curves: list[tuple[str, FloatArray]] = []
        self.faint_peak = earlier.faint_peak if earlier else 0.0
        if earlier:
            self.windows.add(earlier.windows)
            self.pixels.add(earlier.pixels)

    def run(self, queue: list[tuple[Example, int]]) -> tuple[Matcher, Classifier]:
        allowed_cells = min(CELLS_TO_LEARN / len(queue), MOST_CELLS_AN_EXAMPLE)
        self._views_to_learn = max(
            self._views_to_detect, view_count(self._layout.cells, allowed_cells)
        )
        first, rest = queue[:HELD_EXAMPLES], queue[HELD_EXAMPLES:]
        held = [self._prepare(*entry) for entry in tracked(first, "Describing", self._progress)]
        self.faint_peak = self.faint_peak or faint_peak(self.windows.sample())
        fit = MatcherFit(self.windows.sample(), self.random)
        folds = {fold for _, fold in queue}
        matchers = {fold: fit.matcher(fold if self._validates else None) for fold in folds}

        # The classifier learns from held-out maps, since those are what new photos will get.
        for prepared in tracked(held, "Matching", self._progress):
            cues = self._cues(prepared, matchers[prepared.fold])
            self.pixels.add(pixel_sample(cues, prepared.mask, prepared.fold, self.random))
        pixels = self.pixels.sample()
        classifier, without_fold = (
            validated_classifiers(pixels)
            if self._validates
            else (unvalidated_classifier(pixels), [])
        )
        scorers = {f: (matchers[f], without_fold[f]) for f in folds if self._validates}
        for prepared in tracked(held if scorers else [], "Validating", self._progress):
            self._score(prepared, *scorers[prepared.fold])

        held.clear()
        for entry in tracked(rest, "Learning the rest", self._progress):
            prepared = self._prepare(*entry)
            if scorers:
                self._score(prepared, *scorers[prepared.fold])
        if rest:
            fit = MatcherFit(self.windows.sample(), self.random)
        return fit.matcher(), classifier

    def _prepare(self, example: Example, fold: int) -> PreparedExample:
        photo, full_mask = example.read()
        rgb = self._layout.working_picture(photo)
        mask = resized(full_mask.pixels.astype(np.float32), (rgb.shape[1], rgb.shape[0]))
        views = views_of(rgb, self._descriptor, self._layout.cells, self._views_to_learn)
        # As in a sample, which halves the memory of the examples that are held.
        views = [replace(view, descriptors=view.descriptors.astype(np.float16)) for view in views]
        self.windows.add(window_sample(views, mask, fold, self._usual_share))
        return PreparedExample(example.name, fold, rgb, mask, views[: self._views_to_detect])

    def _cues(self, prepared: PreparedExample, matcher: Matcher) -> FloatArray:
        cells = self._layout.cells
        if prepared.maps is None:
            prepared.maps = transferred(
                prepared.rgb, prepared.views, matcher, cells, self.faint_peak
            )
        return pixel_cues(prepared.rgb, prepared.maps, cells)

    def _score(self, prepared: PreparedExample, matcher: Matcher, classifier: Classifier) -> None:
        plain = classifier(self._cues(prepared, matcher)).reshape(prepared.mask.shape)
        scene = Scene(Photo(prepared.rgb))
        refined = resized(self._refiner(scene, plain), scene.photo.size)
        curves = [dice_curve(saliency, prepared.mask > 0.5) for saliency in (plain, refined)]
        self.curves.append((prepared.name, np.stack(curves)))
