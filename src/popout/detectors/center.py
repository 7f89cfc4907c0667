"""The fixed map that any method should beat, as in Judd, Ehinger, Durand and Torralba: Learning to
predict where humans look, 2009. It is stretched with the photo's sides."""

from dataclasses import dataclass

from popout.arrays import FloatArray
from popout.detectors.base import PlainDetector
from popout.features.maps import centre_gaussian, stretched
from popout.parameters import parameter
from popout.scene import Scene

MAP_SHAPE = (96, 96)


@dataclass(frozen=True)
class Centre(PlainDetector):
    """A Gaussian in the middle, whatever the photo shows."""

    name = "center"

    spread: float = parameter(0.25, "deviation, as a share of each side", low=0.02, high=10)

    def saliency(self, scene: Scene) -> FloatArray:
        return stretched(centre_gaussian(MAP_SHAPE, self.spread))
