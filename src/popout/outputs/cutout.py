"""The subject alone, at full size."""

from dataclasses import replace

import cv2
import numpy as np

from popout.arrays import Floats
from popout.io.photo import Pixels
from popout.outputs.foreground import foreground
from popout.outputs.matte import matte


def cut_out(photo: Pixels, saliency: Floats) -> Pixels:
    """Straight alpha over the subject's own colours. What the photo hid stays hidden."""
    alpha = matte(photo.flattened(), saliency)
    if photo.alpha is None:
        colours = foreground(photo.rgb, alpha)
    else:
        # Where the photo is already half transparent, its colours are unmixed already.
        mixed = np.where((photo.alpha == 255) | (alpha == 0), alpha, np.uint8(255))
        colours = foreground(photo.rgb, mixed)
        alpha = np.asarray(cv2.min(alpha, photo.alpha))
    return replace(photo, rgb=colours, alpha=alpha)
