"""A MobileNetV3 (Howard et al. 2019) with global attention and a light decoder."""

from dataclasses import dataclass

from popout.detail.views import Viewer, fast_viewer
from popout.detectors.base import NetworkDetector
from popout.networks.hardware import Hardware


@dataclass(frozen=True)
class Fast(NetworkDetector):
    """A compact network that ships with popout. The default."""

    name = "fast"
    glances = True

    def load(self, hardware: Hardware) -> Viewer:
        return fast_viewer(hardware)
