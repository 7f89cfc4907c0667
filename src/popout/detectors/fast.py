"""A MobileNetV3 (Howard et al. 2019) with global attention and a light decoder."""

from dataclasses import dataclass

from popout.arrays import Floats
from popout.detectors.base import Detector, Prior
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.networks.hardware import Hardware
from popout.networks.shipped import shipped_network
from popout.scene import Scene

SIDE = 288


@dataclass(frozen=True)
class Fast(Detector):
    """A compact network that ships with popout. The default."""

    name = "fast"
    refined_by_default = True

    def load(self, hardware: Hardware) -> Prior:
        network = shipped_network(self.name, hardware)

        def saliency(scene: Scene) -> Floats:
            (logits,) = network(photo=resized(scene.rgb, (SIDE, SIDE))[None])
            return sigmoid(resized(logits[0, 0], scene.size))

        return saliency
