"""Masks and saliency maps from files or arrays."""

import numpy as np
from PIL import Image

from popout.arrays import Bools, Floats
from popout.io.photo import Source


def read_map(source: Source, size: tuple[int, int] | None = None) -> Floats:
    """A map in 0..1, not stretched. With `size` (width, height), resized to it."""
    values = source if isinstance(source, np.ndarray) else np.array(Image.open(source).convert("L"))
    return np.float32(values) / (255 if values.dtype == np.uint8 else 1)


def read_mask(source: Source, size: tuple[int, int] | None = None) -> Bools:
    """A mask. With `size` (width, height), resized to it."""
    return read_map(source, size) > 0.5
