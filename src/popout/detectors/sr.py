"""Hou and Zhang: Saliency detection: a spectral residual approach, 2007.

Departures: the small picture is always square, and the final blur is narrower than the paper's.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import Floats
from popout.detectors.base import PlainDetector
from popout.features.maps import stretched
from popout.parameters import parameter
from popout.scene import Scene

SPECTRUM_WINDOW = (3, 3)


@dataclass(frozen=True)
class SpectralResidual(PlainDetector):
    """What is left of the photo once its spectrum's trend is removed (Hou and Zhang 2007)."""

    name = "sr"

    side: int = parameter(64, "pixels along a side of the analysed picture", low=8, high=512)
    blur: float = parameter(3.0, "deviation of the final blur, in those pixels", low=0.1, high=50)

    def saliency(self, scene: Scene) -> Floats:
        # OpenCV averages much faster over a whole number of pixels.
        larger = cv2.resize(scene.grey(), (3 * self.side,) * 2)
        grey = cv2.resize(larger, (self.side,) * 2, interpolation=cv2.INTER_AREA)
        if not np.ptp(grey):
            return np.zeros(grey.shape, np.float32)
        spectrum = cv2.dft(grey.astype(np.float32), flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)
        trend = cv2.blur(np.log1p(np.abs(spectrum[..., 0])), SPECTRUM_WINDOW)
        residual = spectrum * np.exp(-trend)[..., None]
        waves = cv2.idft(residual.view(np.float32)).view(np.complex64)[..., 0]
        return stretched(cv2.GaussianBlur(np.abs(waves) ** 2, (0, 0), self.blur))
