"""What both refiners share: their parameters and the ablations that act on them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from popout.arrays import BoolArray, FloatArray
from popout.parameters import Parameterised, parameter
from popout.refinement.appearance import CHANNELS, COLOUR_CHANNELS, Appearance
from popout.refinement.initial_region import contrast, inside_hull
from popout.scene import Scene


@dataclass(frozen=True)
class Refiner(Parameterised, ABC):
    regions: int = parameter(200, "number of superpixels", low=2, high=1000)
    texture: bool = parameter(True, "use LBP texture in the likelihoods")
    geodesic: bool = parameter(True, "weight the likelihoods by geodesic distance")
    geodesic_sigma: float = parameter(0.1, "reach of the geodesic weight", low=0.01, high=100)
    initial_region: str = parameter(
        "contrast", "contrast, or hull (of interest points)", choices=("contrast", "hull")
    )
    contrast_sigma: float = parameter(0.25, "reach of region contrast", low=0.01, high=100)
    contrast_threshold: float = parameter(
        0.75, "least contrast, when that picks the initial region", low=0, high=1
    )

    @abstractmethod
    def __call__(self, scene: Scene, prior: FloatArray) -> FloatArray:
        """The posterior. Both maps are in 0..1 and have the scene's size."""

    @property
    def channels(self) -> int:
        """How many of a pixel's features enter its likelihood."""
        return CHANNELS if self.texture else COLOUR_CHANNELS

    def initial_regions(self, scene: Scene, appearance: Appearance) -> BoolArray:
        """Eq. 3, or the convex hull that it replaced."""
        if self.initial_region == "hull":
            return inside_hull(scene.lab(), appearance.regions)
        return contrast(appearance, self.contrast_sigma) > self.contrast_threshold
