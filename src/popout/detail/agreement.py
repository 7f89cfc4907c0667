"""The confidence of a network's result: how far a second, closer view agrees with it."""

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detail.views import fast_viewer
from popout.features.maps import resized
from popout.features.odds import sigmoid
from popout.io.photo import WORKING_PIXELS, Photo
from popout.networks.hardware import Hardware
from popout.outputs.geometry import bounds

CELLS = 8
MARGIN = "25%"
CLEAR, SOLID = 0.15, 0.85
# Every outline is a little uncertain, and the detail stage settles that much.
_WIDER_THAN_AN_EDGE = np.ones((5, 5), np.uint8)
DISPUTE_AT_ONE_HALF = 0.27


def agreement(photo: Photo, hardware: Hardware, centred: FloatArray) -> float:
    """1 if no part is in dispute, and less the larger those parts are beside the subject."""
    rgb = photo.reduced(WORKING_PIXELS)
    return 1 / (1 + disputed_share(rgb, hardware, centred) / DISPUTE_AT_ONE_HALF)


def disputed_share(rgb: UInt8Array, hardware: Hardware, centred: FloatArray) -> float:
    size = (rgb.shape[1], rgb.shape[0])
    first = resized(centred, size)
    box = bounds(first > CLEAR).grown(MARGIN, size).grown(8, size)
    first = first[box.window]
    second = sigmoid(resized(fast_viewer(hardware).mirrored(rgb[box.window], CELLS), box.size))
    return dispute(first, second)


def dispute(first: FloatArray, second: FloatArray) -> float:
    """The area on which two maps do not clearly agree, as a share of the first one's subject."""
    disputed = (np.maximum(first, second) > CLEAR) & (np.minimum(first, second) < SOLID)
    parts = cv2.morphologyEx(disputed.view(np.uint8), cv2.MORPH_OPEN, _WIDER_THAN_AN_EDGE)
    return cv2.countNonZero(parts) / max(1, int(np.count_nonzero(first > 0.5)))
