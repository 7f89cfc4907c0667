"""A map drawn on its photo."""

import cv2
import numpy as np

from popout.arrays import UInt8Array

_PHOTO_SHARE = 0.45


def heat_map(rgb: UInt8Array, levels: UInt8Array) -> UInt8Array:
    """The photo dimmed where the map is low, and glowing from red to yellow where it is high."""
    heat = cv2.cvtColor(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB)
    return np.asarray(cv2.addWeighted(rgb, _PHOTO_SHARE, heat, 1 - _PHOTO_SHARE, 0, dst=heat))
