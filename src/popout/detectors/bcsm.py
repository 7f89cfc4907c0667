"""The bottom-up half of mask transfer: Wang, Yan and Zhou, section II.B."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from popout.arrays import FloatArray, IntArray
from popout.detectors.slsm import SpecificLocation
from popout.features.maps import resized, stretched
from popout.parameters import Value, parameter
from popout.scene import Scene
from popout.transfer.contrast import background_contrast, hsv_bins

# Region sizes are those of the paper's 400x300 photos, and scale with any other.
PAPER_PIXELS = 400 * 300


@dataclass(frozen=True)
class BackgroundContrast(SpecificLocation):
    """Colour contrast to the regions that `slsm` calls background (Wang, Yan and Zhou)."""

    name = "bcsm"
    paper: ClassVar[Mapping[str, Value]] = {
        **SpecificLocation.paper,
        "layers": 5,
        "region_size": 25.0,
        "regulariser": 10.0,
        "histogram_power": 1.0,
        "layer_shrink": 1,
    }

    layers: int = parameter(
        3, "J, the segmentations, each with regions twice as wide as the last", low=1, high=8
    )
    region_size: float = parameter(
        12.5, "width of the finest regions, in pixels of a 400x300 photo", low=8, high=400
    )
    regulariser: float = parameter(15.0, "SLIC's compactness", low=0.1, high=100)
    contrasts: int = parameter(5, "L, the smallest contrasts that are averaged", low=1, high=1000)
    histogram_power: float = parameter(
        0.5, "power of the histogram counts; below 1, minor colours count more", low=0.1, high=2
    )
    layer_shrink: int = parameter(2, "segment a picture this many times smaller", low=1, high=8)

    def saliency(self, scene: Scene) -> FloatArray:
        return self.contrast_map(scene, self.location_map(scene))

    def segmentations(self, scene: Scene) -> list[IntArray]:
        """From fine to coarse."""
        widths = self.region_size * 2 ** np.arange(self.layers)
        counts = [max(1, round(PAPER_PIXELS / width**2)) for width in widths]
        return [scene.superpixels(n, self.regulariser, self.layer_shrink).labels for n in counts]

    def contrast_map(self, scene: Scene, location: FloatArray) -> FloatArray:
        """Eq. 4, scaled to 0..1."""
        layers = self.segmentations(scene)
        height, width = layers[0].shape
        bins = hsv_bins(resized(scene.rgb, (width, height)))
        location = resized(location, (width, height))
        contrasts = [
            background_contrast(labels, bins, location, self.contrasts, self.histogram_power)
            for labels in layers
        ]
        return stretched(np.mean(contrasts, axis=0))
