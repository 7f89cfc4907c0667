"""Superpixels with the colour and texture histograms that every later step reads."""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.features.histograms import region_histograms
from popout.features.regions import Regions
from popout.features.texture import local_binary_patterns
from popout.scene import Scene, per_scene

BINS = 32
COLOUR_CHANNELS = 3
CHANNELS = 4
COMPACTNESS = 20.0

_LEVELS = np.arange(256)
_WHOLE_RANGE = _LEVELS * BINS // 256
# Photos seldom leave -64..63 in a and b, so the bins are spent there and the outer two are open.
_MIDDLE_HALF = (_LEVELS - 64).clip(0, 127) * BINS // 128
_BIN_OF_LEVEL = np.dstack([_WHOLE_RANGE, _MIDDLE_HALF, _MIDDLE_HALF, _WHOLE_RANGE]).astype(np.uint8)


@dataclass(frozen=True)
class Appearance:
    regions: Regions
    bins: UInt8Array
    """HxWx4: the bin of L, a, b and LBP at each pixel of the regions."""
    histograms: FloatArray
    """(regions, 4, BINS), each summing to 1."""

    @property
    def colour(self) -> FloatArray:
        joined = self.histograms[:, :COLOUR_CHANNELS].reshape(len(self.regions), -1)
        return joined / np.float32(COLOUR_CHANNELS)

    @property
    def texture(self) -> FloatArray:
        return self.histograms[:, COLOUR_CHANNELS].copy()


@per_scene
def region_appearance(scene: Scene, count: int, shrink: int) -> Appearance:
    """Of every `shrink`th pixel in both directions."""
    regions = scene.superpixels(count, COMPACTNESS, shrink)
    levels = np.asarray(cv2.cvtColor(scene.lab(), cv2.COLOR_RGB2RGBA))
    levels[..., COLOUR_CHANNELS] = local_binary_patterns(scene.grey())
    # As one 32-bit number, a pixel's four levels are copied at once.
    sampled = levels.view(np.uint32)[::shrink, ::shrink].copy().view(np.uint8)
    bins = np.asarray(cv2.LUT(sampled, _BIN_OF_LEVEL), np.uint8)
    counts = region_histograms(regions.labels, len(regions), bins, BINS)
    return Appearance(regions, bins, counts / regions.areas[:, None, None])
