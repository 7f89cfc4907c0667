"""The steps from labelled examples to a model: fitting, and cross-validation."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.errors import InputError, SettingError
from popout.features.maps import resized
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.masks import check_classes_occur
from popout.io.pairing import Sources
from popout.io.photo import Photo
from popout.learning.classifier import (
    Classifier,
    fit_classifier,
    pixel_sample,
    unvalidated_classifier,
)
from popout.learning.cues import TransferredMaps, pixel_cues, transferred
from popout.learning.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, Descriptor, DescriptorName
from popout.learning.examples import Example, listed_examples, survey
from popout.learning.layout import DETAIL_RANGE, Layout
from popout.learning.matcher import Matcher, MatcherFit, faint_peak, window_sample
from popout.learning.model import Model, ModelSource, as_model, running_descriptor
from popout.learning.sample import FOLDS, Reservoir
from popout.learning.validation import THRESHOLDS, Choice, dice_curve
from popout.learning.views import View, views_of
from popout.networks.hardware import Device, Hardware
from popout.parameters import unknown
from popout.progress import Progress, silent, tracked
from popout.refinement import refiner_class
from popout.scene import Scene

STORED_WINDOWS, STORED_PIXELS = 6_000, 20_000
HELD_EXAMPLES = 60
FITTED_WINDOWS, FITTED_PIXELS = 32_000, 120_000


def learn(
    images: Sources,
    masks: Sources | None = None,
    *,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    descriptor: DescriptorName | None = None,
    add: ModelSource | None = None,
    detail: int | None = None,
    device: Device = "cpu",
    threads: int | None = None,
    progress: Progress = silent,
) -> Model:
    """Learn a subject from photos and their masks, or from RGBA cut-outs alone.

    Parameters
    ----------
    images : folder, or one or several of path, bytes, PIL image or array
        The photos. Arrays are RGB, not OpenCV's BGR, with the shape HxW, HxWx3 or HxWx4.
    masks : the same, optional
        Or the file or folder of a COCO, LabelMe or YOLO export. Folders and exports are paired by
        name, and two lists by position. It may be left out if `images` is a folder with such an
        export in it, or if each image is a cut-out whose alpha is its mask.
    classes : int, str or several of them
        The labels that are the subject: numbers, colours as `"128,0,0"`, or names, from annotations
        or from the names of the masks' files. By default everything but the background.
    mask_orientation : {"upright", "stored"}, optional
        Whether masks were drawn after or before EXIF turned their photos. Needed only where the
        sizes do not show it.
    descriptor : {"dinov2", "compact", "gist"}, optional
        By default "dinov2", the most accurate, which downloads 88 MB once.
    add : Model or path, optional
        A model to extend. It is left unchanged, and its own photos are not needed.
    detail : int, optional
        Windows along a square photo's side, from 4 to 128. By default it suits the subject.
    device : {"cpu", "cuda"}
        Where the network runs.
    threads : int, optional
        What the network may use, by default every core.
    progress : callable
        Takes a step's name and its number of items, and gives a context manager whose value is
        called after each item.

    Returns
    -------
    Model
        To pass as `model=`. Its `labels` tell what was taken as the subject.

    Raises
    ------
    InputError
        If a picture cannot be read or paired, a mask is ambiguous, or every mask is empty.
    SettingError
        If a setting is unknown or out of range, or differs from that of `add`.
    ModelError
        If `add` is damaged, or the network or the device is not to be had.

    Examples
    --------
    >>> import numpy as np, popout
    >>> mask = np.zeros((48, 64), bool)
    >>> mask[12:36, 20:44] = True
    >>> photo = np.where(mask[..., None], (220, 40, 30), (60, 120, 70)).astype(np.uint8)
    >>> model = popout.learn([photo], [mask], descriptor="compact", detail=6)
    >>> model.labels.share
    0.1875
    >>> popout.detect(photo[:, ::-1], model=model).found
    True
    """
    earlier = None if add is None else as_model(add)
    name = descriptor or (earlier.descriptor if earlier else DEFAULT_DESCRIPTOR)
    _check_settings(name, detail, earlier)
    hardware = Hardware.claimed(device, threads)
    examples = listed_examples(images, masks, Reading.of(classes, mask_orientation))
    surveyed = survey(tracked(examples, "Reading", progress))
    thicknesses, sides = surveyed.thicknesses, surveyed.sides
    shows_subject = thicknesses > 0
    if not shows_subject.any():
        check_classes_occur(example.mask for example in examples if example.mask)
    if earlier:
        assets, layout = earlier.assets, earlier.layout
        loaded = running_descriptor(earlier, hardware)
    elif shows_subject.any():
        assets = DESCRIPTORS[name].current_assets()
        layout = Layout.suited_to(thicknesses[shows_subject], sides, detail)
        loaded = DESCRIPTORS[name](assets, hardware)
    else:
        raise InputError("every mask is empty; at least one must show the subject")

    before = (earlier.examples, earlier.examples_with_subject) if earlier else (0, 0)
    with_subject = before[1] + int(shows_subject.sum())
    trainer = Trainer(loaded, layout, earlier, with_subject > 1, progress)
    matcher, classifier = trainer.run(_queued(examples, shows_subject, *before))
    dice_sums = earlier.dice_sums if earlier else np.zeros((2, len(THRESHOLDS)), np.float32)
    for _, curves in trainer.curves:
        dice_sums = dice_sums + curves
    validated = len(trainer.curves) + (earlier.validated if earlier else 0)
    choice = Choice.best_for(dice_sums, validated)
    scores = [(example, choice.dice(curves)) for example, curves in trainer.curves]
    return Model(
        descriptor=name,
        examples=before[0] + len(examples),
        examples_with_subject=with_subject,
        scores=tuple(sorted(scores, key=lambda score: score[1])),
        layout=layout,
        faint_peak=trainer.faint_peak,
        assets=assets,
        matcher=matcher,
        classifier=classifier,
        windows=trainer.windows.sample().thinned(STORED_WINDOWS, trainer.random),
        pixels=trainer.pixels.sample().thinned(STORED_PIXELS, trainer.random),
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
        self.curves: list[tuple[str, FloatArray]] = []
        self.faint_peak = earlier.faint_peak if earlier else 0.0
        if earlier:
            self.windows.add(earlier.windows)
            self.pixels.add(earlier.pixels)

    def run(self, queue: list[tuple[Example, int]]) -> tuple[Matcher, Classifier]:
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
        scorers = {f: (matchers[f], fit_classifier(pixels, f)) for f in folds if self._validates}
        for prepared in tracked(held if scorers else [], "Validating", self._progress):
            self._score(prepared, *scorers[prepared.fold])

        held.clear()
        for entry in tracked(rest, "Learning the rest", self._progress):
            prepared = self._prepare(*entry)
            if scorers:
                self._score(prepared, *scorers[prepared.fold])
        if rest:
            fit = MatcherFit(self.windows.sample(), self.random)
        classifier = fit_classifier(pixels) if self._validates else unvalidated_classifier(pixels)
        return fit.matcher(), classifier

    def _prepare(self, example: Example, fold: int) -> PreparedExample:
        photo, full_mask = example.read()
        rgb = self._layout.working_picture(photo)
        mask = resized(full_mask.pixels.astype(np.float32), (rgb.shape[1], rgb.shape[0]))
        views = views_of(rgb, self._descriptor, self._layout.cells)
        self.windows.add(window_sample(views, mask, fold))
        return PreparedExample(example.name, fold, rgb, mask, views)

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
        refined = resized(self._refiner(scene, resized(plain, scene.size)), scene.photo.size)
        curves = [dice_curve(saliency, prepared.mask > 0.5) for saliency in (plain, refined)]
        self.curves.append((prepared.name, np.stack(curves)))
