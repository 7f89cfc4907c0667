"""What every detector is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from popout.arrays import Floats
from popout.networks.hardware import Hardware
from popout.parameters import Parameterised
from popout.scene import Scene

Prior = Callable[[Scene], Floats]
"""Gives a scene's saliency in 0..1, at any resolution. Safe to call from many threads."""


@dataclass(frozen=True)
class Detector(Parameterised, ABC):
    """A frozen dataclass of parameters. The first line of its docstring describes it to users."""

    name: ClassVar[str]
    refined_by_default: ClassVar[bool] = False
    threshold: ClassVar[float] = 0.5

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
