"""Mask transfer on frozen DINOv2 features (Oquab et al. 2023), with a light stage for edges."""

from dataclasses import dataclass
from functools import partial

from popout.arrays import FloatArray, UInt8Array
from popout.detail.views import Viewer
from popout.detectors.base import NetworkDetector
from popout.features.maps import resized
from popout.io.limits import Size
from popout.networks.dinov2 import Dinov2, load_dinov2
from popout.networks.dinov2_tensors import PATCH
from popout.networks.hardware import Hardware
from popout.networks.runtime import Network
from popout.networks.shipped import shipped_network
from popout.parameters import parameter

EDGE_PIXELS_PER_PATCH = 16
FINE_GRID = 30


@dataclass(frozen=True)
class Best(NetworkDetector):
    """The most accurate: mask transfer on DINOv2 features. Downloads 88 MB on first use."""

    name = "best"

    grid: int = parameter(
        20, "patches along a side; 22 is a little better and slower", low=8, high=40
    )
    backbone: str = parameter("", "a folder with DINOv2's model.safetensors, instead of the hub")

    def load(self, hardware: Hardware) -> Viewer:
        backbone, head = load_dinov2(hardware, self.backbone), shipped_network(self.name, hardware)
        return Viewer(partial(_log_odds, backbone, head), self.grid, max(self.grid, FINE_GRID))


def _log_odds(backbone: Dinov2, head: Network, rgb: UInt8Array, patches: Size) -> FloatArray:
    columns, rows = patches
    tokens = backbone(resized(rgb, (columns * PATCH, rows * PATCH)))
    (logits,) = head(
        class_token=tokens[:1],
        patches=tokens[1:].reshape(1, rows, columns, -1),
        photo=resized(rgb, (columns * EDGE_PIXELS_PER_PATCH, rows * EDGE_PIXELS_PER_PATCH))[None],
    )
    return logits[0, 0]
