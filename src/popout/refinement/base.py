"""What both refiners share: their parameters and the ablations that act on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from popout.arrays import FloatArray
from popout.parameters import Parameterised, parameter
from popout.refinement.appearance import CHANNELS, COLOUR_CHANNELS
from popout.scene import Scene


def region_count(default: int) -> int:
    return parameter(default, "number of superpixels", low=2, high=1000)


@dataclass(frozen=True)
class Refiner(Parameterised, ABC):
    regions: int = region_count(140)
    texture: bool = parameter(True, "use LBP texture in the likelihoods")
    geodesic: bool = parameter(True, "weight the likelihoods by geodesic distance")
    geodesic_sigma: float = parameter(0.1, "reach of the geodesic weight", low=0.01, high=100)

    @abstractmethod
    def __call__(self, scene: Scene, prior: FloatArray) -> FloatArray:
        """The posterior. Both maps are in 0..1, and may have any resolution."""

    @property
    def channels(self) -> int:
        """How many of a pixel's features enter its likelihood."""
        return CHANNELS if self.texture else COLOUR_CHANNELS
