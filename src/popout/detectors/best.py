"""Mask transfer on frozen DINOv2 features (Oquab et al. 2023), with a light stage for edges."""

from dataclasses import dataclass
from functools import partial

from popout.arrays import Floats
from popout.detectors.base import Detector, Prior
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.networks.dinov2 import Dinov2, load_dinov2
from popout.networks.dinov2_tensors import PATCH
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from popout.networks.shipped import shipped_network
from popout.parameters import parameter
from popout.scene import Scene

EDGE_PIXELS_PER_PATCH = 16


@dataclass(frozen=True)
class Best(Detector):
    """The most accurate: mask transfer on DINOv2 features. Downloads 88 MB on first use."""

    name = "best"
    refined_by_default = True

    grid: int = parameter(
        20, "patches along a side; 22 is a little better and slower", low=8, high=40
    )
    backbone: str = parameter("", "a folder with DINOv2's model.safetensors, instead of the hub")

    def load(self, hardware: Hardware) -> Prior:
        backbone = load_dinov2(hardware, self.backbone)
        return partial(self.saliency, backbone, shipped_network(self.name, hardware))

    def saliency(self, backbone: Dinov2, head: Network, scene: Scene) -> Floats:
        tokens = backbone(resized(scene.rgb, (self.grid * PATCH,) * 2))
        (logits,) = head(
            class_token=tokens[:1],
            patches=tokens[1:].reshape(1, self.grid, self.grid, -1),
            photo=resized(scene.rgb, (self.grid * EDGE_PIXELS_PER_PATCH,) * 2)[None],
        )
        return sigmoid(resized(logits[0, 0], scene.size))
