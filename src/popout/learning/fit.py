"""From labelled examples to a model."""

from numbers import Integral

import numpy as np

from popout.errors import InputError, SettingError
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.masks import check_classes_occur
from popout.io.pairing import Sources
from popout.learning.descriptors import DEFAULT_DESCRIPTOR, DESCRIPTORS, DescriptorName
from popout.learning.examples import listed_examples, survey
from popout.learning.layout import DETAIL_RANGE, Layout
from popout.learning.model import Model, ModelSource, as_model, running_descriptor
from popout.learning.trainer import Trainer, queued
from popout.learning.validation import THRESHOLDS, Choice
from popout.learning.views import view_count
from popout.networks.hardware import Device, Hardware
from popout.parameters import unknown
from popout.progress import Progress, silent, tracked

STORED_WINDOWS, STORED_PIXELS = 6_000, 20_000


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
        layout, views = earlier.layout, earlier.views
        loaded = running_descriptor(earlier, hardware)
    elif shows_subject.any():
        layout = Layout.suited_to(thicknesses[shows_subject], sides, detail)
        loaded = DESCRIPTORS[name](DESCRIPTORS[name].current_assets(), hardware)
        views = view_count(layout.cells, loaded.cells_to_detect)
    else:
        raise InputError("every mask is empty; at least one must show the subject")

    before = (earlier.examples, earlier.examples_with_subject) if earlier else (0, 0)
    with_subject = before[1] + int(shows_subject.sum())
    usual_share = surveyed.labels.share * len(examples) / max(int(shows_subject.sum()), 1)
    trainer = Trainer(loaded, layout, views, earlier, usual_share, with_subject > 1, progress)
    matcher, classifier = trainer.run(queued(examples, shows_subject, *before))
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
        views=views,
        faint_peak=trainer.faint_peak,
        assets=loaded.assets,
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
