"""Photos from paths, bytes, PIL images and arrays."""

import os
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from popout.arrays import Bytes

Source = str | os.PathLike[str] | bytes | Image.Image | NDArray[Any]
MAX_MEGAPIXELS = 250.0


class Photo:
    """An upright photo."""

    def __init__(self, source: Source, max_megapixels: float = MAX_MEGAPIXELS) -> None:
        self._rgb = (
            source
            if isinstance(source, np.ndarray)
            else np.array(Image.open(source).convert("RGB"))
        )
        self.size = (self._rgb.shape[1], self._rgb.shape[0])

    def reduced(self, max_pixels: int) -> Bytes:
        """Writable C-contiguous HxWx3 RGB for analysis, shrunk to at most `max_pixels`."""
        scale = (max_pixels / (self.size[0] * self.size[1])) ** 0.5
        if scale >= 1:
            return np.array(self._rgb, order="C")
        size = [max(1, int(side * scale)) for side in self.size]
        return cv2.resize(self._rgb, size, interpolation=cv2.INTER_AREA)
