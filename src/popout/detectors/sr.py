"""Hou and Zhang: Saliency detection: a spectral residual approach, 2007.

Each of red, green and blue has its own residual. Departures: the small picture is always square,
and the final blur has a deviation of 3 pixels, not 8, unless the preset is `paper`.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.parameters import Value, parameter
from popout.scene import Scene

SPECTRUM_WINDOW = (3, 3)


def residual_energy(channel: UInt8Array) -> FloatArray:
    """The squared picture that keeps the phases, and the log amplitudes less their local mean."""
    spectrum = cv2.dft(channel.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT)
    waves = spectrum.view(np.complex64)[..., 0]
    waves *= np.exp(-cv2.blur(np.log(np.abs(waves) + 1), SPECTRUM_WINDOW))
    # The mean brightness says nothing about where the subject is.
    waves[0, 0] = 0
    return np.square(cv2.idft(spectrum, flags=cv2.DFT_REAL_OUTPUT))


@dataclass(frozen=True)
class SpectralResidual(PlainDetector):
    """What is left of the photo once its spectrum's trend is removed (Hou and Zhang 2007)."""

    name = "sr"
    paper: ClassVar[Mapping[str, Value]] = {"blur": 8.0}

    side: int = parameter(64, "pixels along a side of the analysed picture", low=8, high=512)
    blur: float = parameter(3.0, "deviation of the final blur, in those pixels", low=0.1, high=50)

    def saliency(self, scene: Scene) -> FloatArray:
        # OpenCV averages much faster over two pixels than over a fraction of them.
        larger = cv2.resize(scene.rgb, (2 * self.side,) * 2)
        small = cv2.resize(larger, (self.side,) * 2, interpolation=cv2.INTER_AREA)
        energy = np.sum([residual_energy(channel) for channel in small.transpose(2, 0, 1)], axis=0)
        return stretched(cv2.GaussianBlur(energy, (0, 0), self.blur))
