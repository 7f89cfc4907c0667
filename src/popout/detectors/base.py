"""What every detector is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from popout.arrays import Floats
from popout.features.elements import Elements, elements
from popout.networks.hardware import Hardware
from popout.outputs.confidence import Confidence, clear_share
from popout.parameters import Parameterised, parameter
from popout.scene import Scene, per_scene

SUPERPIXEL_COMPACTNESS = 20.0
SUPERPIXEL_SHRINK = 2

Prior = Callable[[Scene], Floats]
"""Gives a scene's saliency in 0..1, at any resolution. Safe to call from many threads."""


@dataclass(frozen=True)
class Detector(Parameterised, ABC):
    """A frozen dataclass of parameters. The first line of its docstring describes it to users."""

    name: ClassVar[str]
    refined_by_default: ClassVar[bool] = False

    def refines(self, asked: bool | None) -> bool:
        return self.refined_by_default if asked is None else asked

    def threshold(self, refined: bool) -> float:
        """Where its map is cut."""
        return 0.5

    def confidence(self, prior: Floats) -> Confidence:
        """How to judge the result that comes of this prior."""
        return clear_share

    @abstractmethod
    def load(self, hardware: Hardware) -> Prior:
        """Get ready, so that a missing model is reported before the first photo."""


@dataclass(frozen=True)
class PlainDetector(Detector):
    """A detector that runs no network."""

    def load(self, hardware: Hardware) -> Prior:
        hardware.require_cpu(f"method {self.name!r}")
        return self.saliency

    @abstractmethod
    def saliency(self, scene: Scene) -> Floats: ...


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
