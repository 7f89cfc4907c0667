"""Mask transfer: Wang, Yan and Zhou, section II.C. docs/mask-transfer.md lists the departures."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from popout.arrays import FloatArray
from popout.detectors.bcsm import BackgroundContrast
from popout.features.histograms import region_means
from popout.features.maps import resized, stretched
from popout.parameters import Value, parameter
from popout.scene import Scene

MIDPOINT = 0.55


@dataclass(frozen=True)
class MaskTransfer(BackgroundContrast):
    """Transferred training masks blended with background contrast (Wang, Yan and Zhou)."""

    name = "transfer"
    paper: ClassVar[Mapping[str, Value]] = {
        **BackgroundContrast.paper,
        "eta": 0.6,
        "snap_location": False,
        "steepness": 0.0,
    }

    eta: float = parameter(0.5, "share of the location map in the blend", low=0, high=1)
    snap_location: bool = parameter(True, "average the location map over segments before blending")
    steepness: float = parameter(
        16.0, "slope of a final sigmoid that clears the background; 0 for none", low=0, high=100
    )

    def saliency(self, scene: Scene) -> FloatArray:
        """Eq. 5, scaled to 0..1."""
        location = self.location_map(scene)
        contrast = self.contrast_map(scene, location)
        location = resized(location, (contrast.shape[1], contrast.shape[0]))
        if self.snap_location:
            means = [region_means(labels, location)[labels] for labels in self.segmentations(scene)]
            location = stretched(np.mean(means, axis=0))
        blend = stretched(self.eta * location + (1 - self.eta) * contrast)
        if self.steepness:
            return stretched(np.tanh(self.steepness / 2 * (blend - MIDPOINT)))
        return blend
