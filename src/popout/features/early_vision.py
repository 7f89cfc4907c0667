"""The channels that models of attention start from (Itti, Koch and Niebur 1998)."""

import numpy as np

from popout.arrays import Bytes, Floats

DARK = 0.1
ORIENTATIONS = 4


def intensity_and_opponents(rgb: Bytes) -> Floats:
    """HxWx3: intensity in 0..1, red against green, and blue against yellow.

    Hue is divided by intensity, and is 0 where the picture is too dark to show any.
    """
    planes = np.ascontiguousarray(rgb.transpose(2, 0, 1)) / np.float32(255)
    intensity = planes.mean(axis=0)
    lit = intensity > DARK * intensity.max()
    r, g, b = np.divide(planes, intensity, out=np.zeros_like(planes), where=lit)
    tuned = [r - (g + b) / 2, g - (r + b) / 2, b - (r + g) / 2, np.minimum(r, g) - b]
    red, green, blue, yellow = np.maximum(tuned, 0, dtype=np.float32)
    return np.dstack([intensity, red - green, blue - yellow])
