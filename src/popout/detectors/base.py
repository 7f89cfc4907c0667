"""What every detector is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from popout.arrays import FloatArray
from popout.detail.agreement import agreement
from popout.detail.stage import DetailStage
from popout.detail.views import Viewer
from popout.features.elements import Elements, elements
from popout.networks.hardware import Hardware
from popout.outputs.confidence import Confidence, known, stable_share
from popout.outputs.cutout import Matting
from popout.parameters import Parameterised, parameter
from popout.scene import Scene, per_scene

SUPERPIXEL_COMPACTNESS = 20.0
SUPERPIXEL_SHRINK = 2

Prior = Callable[[Scene], FloatArray]
"""Gives a scene's saliency in 0..1, at any resolution. Safe to call from many threads."""


@dataclass(frozen=True)
class Detector(Parameterised, ABC):
    """A frozen dataclass of parameters. The first line of its docstring describes it to users."""

    name: ClassVar[str]
    refined_by_default: ClassVar[bool] = False
    glances: ClassVar[bool] = False
    """Whether a glance stands in for it in placing crops. Its map then waits until it is needed."""

    def refines(self, asked: bool | None) -> bool:
        return self.refined_by_default if asked is None else asked

    def threshold(self, refined: bool) -> float:
        """Where its map is cut."""
        return 0.5

    def confidence(self, scene: Scene, prior: FloatArray, hardware: Hardware) -> Confidence:
        """How to judge the result that comes of this prior."""
        return stable_share

    def matting(self, hardware: Hardware) -> Matting:
        return DetailStage(hardware)

    @abstractmethod
    def load(self, hardware: Hardware) -> Prior:
        """Get ready, so that a missing model is reported before the first photo."""


@dataclass(frozen=True)
class NetworkDetector(Detector):
    """A saliency network, which can be asked again about any part of the photo."""

    def confidence(self, scene: Scene, prior: FloatArray, hardware: Hardware) -> Confidence:
        if scene.photo.is_cut_out:
            return partial(known, 1.0)
        return partial(agreement, scene.photo, hardware)

    def matting(self, hardware: Hardware) -> Matting:
        return DetailStage(hardware, self.load)

    @abstractmethod
    def load(self, hardware: Hardware) -> Viewer: ...


@dataclass(frozen=True)
class PlainDetector(Detector):
    """A detector that runs no network."""

    def load(self, hardware: Hardware) -> Prior:
        hardware.require_cpu(f"method {self.name!r}")
        return self.saliency

    @abstractmethod
    def saliency(self, scene: Scene) -> FloatArray: ...


def superpixel_count(default: int) -> int:
    return parameter(default, "number of superpixels of the method", low=2, high=1000)


@dataclass(frozen=True)
class SuperpixelDetector(PlainDetector):
    """A detector that reasons about SLIC regions and their mean colours."""

    superpixels: int = superpixel_count(200)

    def elements(self, scene: Scene) -> Elements:
        return _scene_elements(scene, self.superpixels)


@per_scene
def _scene_elements(scene: Scene, count: int) -> Elements:
    regions = scene.superpixels(count, SUPERPIXEL_COMPACTNESS, SUPERPIXEL_SHRINK)
    return elements(regions, scene.lab())
