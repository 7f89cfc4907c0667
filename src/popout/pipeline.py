"""From settings to a callable that finds subjects."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from popout.arrays import Floats
from popout.detectors import DEFAULT_METHOD, detector_class
from popout.detectors.base import Detector
from popout.errors import SettingError
from popout.features.maps import resized
from popout.io.masks import read_map
from popout.io.photo import MAX_MEGAPIXELS, Photo, Source
from popout.networks.hardware import Hardware, obey_thread_limit
from popout.parameters import Value, unknown
from popout.refinement import refiner_class
from popout.result import Subject
from popout.scene import Scene

if TYPE_CHECKING:
    from popout.learning.model import Model, ModelSource


def _finder(
    method: str | None, model: "ModelSource | None", preset: str, parameters: Mapping[str, Value]
) -> "Detector | Model":
    if model is None:
        return detector_class(method or DEFAULT_METHOD).configured(preset, parameters)
    if method is not None:
        raise SettingError("choose a method or a model, not both")
    # Imported here, since the methods without a network need not wait for ONNX Runtime.
    from popout.learning.model import as_model

    return as_model(model)


class Pipeline:
    """A method with its settings, loaded once. Safe to call from many threads.

    `model`, from `learn` or the path of its file, takes the place of a method. `refine=None`
    leaves the choice to the method or model. `threads` is what one photo may use, by default
    every core. Any other keyword sets a parameter of the method or of the refiner;
    `popout methods` lists them.
    """

    def __init__(
        self,
        method: str | None = None,
        *,
        model: "ModelSource | None" = None,
        refine: bool | None = None,
        preset: str = "default",
        device: str = "cpu",
        threads: int | None = None,
        max_megapixels: float = MAX_MEGAPIXELS,
        **parameters: Value,
    ) -> None:
        hardware = Hardware.claimed(device, threads)
        self.detector = _finder(method, model, preset, parameters)
        if isinstance(self.detector, Detector):
            refines = self.detector.refined_by_default if refine is None else refine
            self.threshold, settable = self.detector.threshold, self.detector.rules()
            load = self.detector.load
        else:
            refines = self.detector.refines if refine is None else bool(refine)
            self.threshold, settable = self.detector.choice.threshold(refines), {}
            load = self.detector.prior
        refiner = refiner_class(preset).configured(preset, parameters)
        for name in sorted(parameters.keys() - settable.keys()):
            if name not in refiner.rules():
                raise unknown("parameter", name, [*settable, *refiner.rules()])
            if not refines:
                raise SettingError(f"{name} is a parameter of refinement, which is off")
        self.refiner = refiner if refines else None
        self.max_megapixels = max_megapixels
        self.prior = load(hardware)

    def __call__(self, image: Source) -> Subject:
        scene = Scene(Photo(image, self.max_megapixels))
        return self.subject(scene, self.prior(scene))

    def subject(self, scene: Scene, saliency: Floats) -> Subject:
        """The result for what `prior` gave. Pipelines may share a scene, and so its features."""
        if self.refiner is not None:
            saliency = self.refiner(scene, resized(saliency, scene.size))
        return Subject(scene.photo, saliency, self.threshold)


class RefinementPipeline:
    """Refinement of maps made elsewhere. Safe to call from many threads."""

    def __init__(
        self,
        *,
        preset: str = "default",
        max_megapixels: float = MAX_MEGAPIXELS,
        **parameters: Value,
    ) -> None:
        self.refiner = refiner_class(preset).configured(preset, parameters)
        for name in sorted(parameters.keys() - self.refiner.rules().keys()):
            raise unknown("parameter", name, self.refiner.rules())
        self.max_megapixels = max_megapixels
        obey_thread_limit()

    def __call__(self, image: Source, prior: Source) -> Subject:
        scene = Scene(Photo(image, self.max_megapixels))
        saliency = read_map(prior, scene.size, self.max_megapixels)
        return Subject(scene.photo, self.refiner(scene, saliency))
