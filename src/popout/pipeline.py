"""From settings to a callable that finds subjects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Literal

import popout
from popout.arrays import FloatArray
from popout.detail.agreement import agreement
from popout.detail.stage import DetailStage
from popout.detectors import Method, default_choice, detector_class
from popout.detectors.base import Detector, Prior
from popout.errors import SettingError
from popout.io.masks import MaskSource, map_of
from popout.io.photo import MAX_MEGAPIXELS, Photo, Source
from popout.networks.hardware import Device, Hardware
from popout.outputs.confidence import Confidence, known, stable_share
from popout.outputs.cutout import Matting
from popout.outputs.faces import FaceFinder
from popout.outputs.glance import Glance, glance
from popout.outputs.segmentation import Detected
from popout.parameters import Value, unknown
from popout.pointing.masks import Masked
from popout.refinement import Refiner, refiner_class
from popout.result import Subject
from popout.scene import Scene

Preset = Literal["default", "paper"]
Parameters = Mapping[str, Value]


def route(
    parameters: Parameters, detectors: Sequence[type[Detector]], preset: str, refines: bool
) -> tuple[list[Parameters], Parameters]:
    """The parameters of each detector, and those of the refiner. Any other is an error."""
    stages = [stage.rules().keys() for stage in (*detectors, refiner_class(preset))]
    *of_detectors, of_refiner = (
        {name: value for name, value in parameters.items() if name in names} for names in stages
    )
    for name in sorted(set(parameters).difference(*of_detectors)):
        if name not in of_refiner:
            raise unknown("parameter", name, set().union(*stages))
        if not refines:
            raise SettingError(f"{name} is a parameter of refinement, which is off")
    return [*of_detectors], of_refiner


class LoadedDetector:
    """A detector's prior. It pickles as its settings, and a copy loads when it is first called."""

    def __init__(self, detector: Detector, hardware: Hardware) -> None:
        self.detector, self.hardware = detector, hardware
        self._prior: Prior | None = detector.load(hardware)

    def __call__(self, scene: Scene) -> FloatArray:
        if self._prior is None:
            hardware = Hardware.claimed(self.hardware.device, self.hardware.threads)
            self._prior = self.detector.load(hardware)
        return self._prior(scene)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_prior": None}


@dataclass(eq=False, repr=False)
class _Stages:
    """What follows a prior, wherever that came from. Each stage must pickle."""

    hardware: Hardware
    refiner: Refiner | None
    threshold: float
    matting: Matting
    max_megapixels: float
    trusts_mask: bool = False
    """Whether the subject is of a kind that the user chose, which no face beside it outranks."""

    def subject(self, scene: Scene, saliency: FloatArray) -> Subject:
        """The result for a prior. Pipelines may share a scene, and so its features."""
        confidence = self._confidence(scene, saliency)
        if self.refiner is not None:
            saliency = self.refiner(scene, saliency)
        return self._result(scene.photo, saliency, confidence)

    def _result(
        self,
        photo: Photo,
        saliency: FloatArray | Callable[[], FloatArray],
        confidence: Confidence,
        glance: Glance | None = None,
    ) -> Subject:
        detected = Detected(photo, saliency, self.threshold, self.matting)
        return Subject(detected, confidence, FaceFinder(self.hardware, self.trusts_mask), glance)

    def _confidence(self, scene: Scene, prior: FloatArray) -> Confidence:
        return stable_share


class Pipeline(_Stages):
    """A method with its settings, checked and loaded once. Call it with a photo.

    It is safe to share between threads. It pickles, as do its results, so it can also be handed
    to `multiprocessing`, and loads its model again in each process.

    Parameters
    ----------
    method : str, optional
        How to find the subject: `"fast"`, the default, `"best"`, or a classical method.
        `popout methods` describes them all.
    model : Model or path, optional
        What `learn` returned, or its file. It takes the place of `method`.
    refine : bool, optional
        Whether to refine the map. By default the method or model decides, unless you set a
        parameter of the refiner, which turns it on.
    preset : {"default", "paper"}
        `"paper"` gives a paper's own settings, for the method and the refiner. Without a method or
        model, it runs the papers' own system: `"transfer"`, and then refinement.
    device : {"cpu", "cuda"}
        Where networks run.
    threads : int, optional
        What one photo may use. By default every core; pass 1 if you run photos in parallel.
    max_megapixels : float
        Larger photos are refused from their header.
    **parameters
        Parameters of the method or of the refiner, which `popout methods` lists.

    Raises
    ------
    SettingError
        A method, preset or parameter is unknown or out of range.
    ModelError
        The model or the device is missing or damaged.

    Examples
    --------
    >>> import popout
    >>> pipeline = popout.Pipeline("ft", refine=True, blur=4)
    >>> [pipeline(f"examples/{name}.jpg").map.shape for name in ("coffee", "astronaut")]
    [(400, 600), (512, 512)]
    """

    def __init__(
        self,
        method: Method | str | None = None,
        *,
        model: "popout.Model | str | PathLike[str] | None" = None,
        refine: bool | None = None,
        preset: Preset = "default",
        device: Device = "cpu",
        threads: int | None = None,
        max_megapixels: float = MAX_MEGAPIXELS,
        **parameters: Value,
    ) -> None:
        hardware = Hardware.claimed(device, threads)
        if model is None:
            if not method:
                method, refine = default_choice(preset, refine)
            self.detector = detector_class(method).configured(preset, parameters)
        elif method is None:
            self.detector = _learned_detector(model)
        else:
            raise SettingError("choose a method or a model, not both")
        (own,), of_refiner = route(parameters, [type(self.detector)], preset, refine is not False)
        refines = self.detector.refines(refine) or len(own) < len(parameters)
        refiner = refiner_class(preset).configured(preset, of_refiner)
        self.prior = LoadedDetector(self.detector, hardware)
        super().__init__(
            hardware,
            refiner if refines else None,
            self.detector.threshold(refines),
            self.detector.matting(hardware),
            max_megapixels,
            trusts_mask=model is not None,
        )

    def __call__(self, image: Source) -> Subject:
        """Find the subject of a photo.

        Parameters
        ----------
        image : path, bytes, PIL image or array
            An array is height x width, with RGB or RGBA channels or none. It is not OpenCV's BGR.

        Returns
        -------
        Subject

        Raises
        ------
        InputError
            The photo cannot be read, or is too large.

        Examples
        --------
        >>> import popout
        >>> popout.Pipeline()("examples/coffee.jpg").found
        True
        """
        photo = Photo(image, self.max_megapixels)
        if not self.detector.glances or self.refiner is not None or photo.is_cut_out:
            scene = Scene(photo)
            return self.subject(scene, self.prior(scene))
        photo.preview()  # A damaged file is refused now.
        return self._result(
            photo,
            lambda: self.prior(Scene(photo)),
            partial(agreement, photo, self.hardware),
            partial(glance, self.hardware),
        )

    def _confidence(self, scene: Scene, prior: FloatArray) -> Confidence:
        return self.detector.confidence(scene, prior, self.hardware)


def _learned_detector(model: "popout.Model | str | PathLike[str]") -> Detector:
    # Imported here, since the methods without a network need not wait for ONNX Runtime.
    from popout.learning.detector import LearnedDetector
    from popout.learning.model import as_model

    return LearnedDetector(as_model(model))


class RefinementPipeline(_Stages):
    """Refinement of maps made elsewhere. Safe to call from many threads."""

    def __init__(
        self,
        *,
        preset: Preset = "default",
        threads: int | None = None,
        max_megapixels: float = MAX_MEGAPIXELS,
        **parameters: Value,
    ) -> None:
        _, of_refiner = route(parameters, [], preset, refines=True)
        refiner = refiner_class(preset).configured(preset, of_refiner)
        hardware = Hardware.claimed(threads=threads)
        super().__init__(hardware, refiner, 0.5, DetailStage(hardware), max_megapixels)

    def __call__(self, image: Source, prior: Source) -> Subject:
        scene = Scene(Photo(image, self.max_megapixels))
        return self.subject(scene, map_of(scene.photo, prior, self.max_megapixels))


def masked(image: Source, mask: MaskSource, hardware: Hardware, max_megapixels: float) -> Subject:
    """The subject that a mask marks, with no detection."""
    photo, faces = Photo(image, max_megapixels), FaceFinder(hardware, trusts_mask=True)
    return Subject(Masked(photo, mask), partial(known, 1.0), faces)
