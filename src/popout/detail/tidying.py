"""Finding and removing what does not belong in a matte: debris, false holes and veils."""

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.colour import lab_bytes
from popout.features.edge_aware import smoothed_along
from popout.features.maps import disc
from popout.features.morphology import pieces_touching
from popout.features.odds import sigmoid

_FAINT = 40
# A faint chain has breaks, which must not part it from the subject.
_BRIDGE = np.ones((5, 5), np.uint8)
_LIKE_BACKGROUND = np.array([90.0])
_HAZE_GAIN = np.interp(np.arange(256), (20, 48), (0, 255)).astype(np.uint8)
_HARDENED = np.interp(np.arange(256), (100, 155), (0, 255)).astype(np.uint8)
_HALF_TRANSPARENT = np.array([17]), np.array([238])
_SMOOTH = 5
_REACH_IN_MAP_PIXELS = 2


def tidied(alpha: UInt8Array, coarse: UInt8Array, unlike: UInt8Array) -> UInt8Array:
    """Without debris and false holes. `coarse` and `unlike` are those planes of the evidence.

    A piece stays if one stage is sure of it and the other has no strong objection. A gap stays
    if both stages see it, or if the network is sure, the map is not, and its colour fits.
    """
    alpha = _with_broad_parts(alpha, coarse, unlike)
    sure = ((alpha > 220) & (coarse > 100)) | ((alpha > 127) & (coarse > 200))
    if sure.any():
        alpha = _without_haze(alpha) * _attached(alpha, sure)
    clear = alpha < 12
    excess = cv2.blur(cv2.subtract(unlike, _LIKE_BACKGROUND, dtype=cv2.CV_16S) * clear, (15, 15))
    sure = (clear & (coarse < 245) & (excess < 0)) | ((alpha < 128) & (coarse < 128))
    return ~(_without_haze(~alpha) * _attached(~alpha, sure))


def _with_broad_parts(alpha: UInt8Array, coarse: UInt8Array, unlike: UInt8Array) -> UInt8Array:
    """The map knows better than the network that a dark nose is no gap."""
    lost = cv2.erode(((alpha < 128) & (coarse > 180)) * np.uint8(255), disc(4))
    if not lost.any():
        return alpha
    lost *= cv2.blur(unlike, (9, 9)) > 100
    around = cv2.blur(cv2.dilate(lost, np.ones((27, 27), np.uint8)), (7, 7))
    return np.maximum(alpha, np.minimum(around, cv2.LUT(coarse, _HARDENED)), dtype=np.uint8)


def _without_haze(alpha: UInt8Array) -> UInt8Array:
    """What is faint fades out, unless it is the fringe of something stronger."""
    strongest = cv2.dilate(alpha, np.ones((7, 7), np.uint8))
    return np.asarray(cv2.multiply(alpha, cv2.LUT(strongest, _HAZE_GAIN), scale=1 / 255), np.uint8)


def _attached(alpha: UInt8Array, anchors: BoolArray) -> BoolArray:
    """The pieces of `alpha` that hold an anchor."""
    kept = pieces_touching(cv2.dilate(alpha, _BRIDGE) > _FAINT, anchors)
    return cv2.dilate(kept.view(np.uint8), _BRIDGE) > 0


def veils(alpha: UInt8Array) -> UInt8Array:
    """255 around broad, smooth, half-transparent areas: the network's doubt, and no real hair."""
    broad = cv2.erode(cv2.inRange(alpha, *_HALF_TRANSPARENT), disc(4))
    roughness = cv2.blur(cv2.absdiff(alpha, cv2.blur(alpha, (5, 5))), (9, 9))
    cores = cv2.morphologyEx(broad * (roughness < _SMOOTH), cv2.MORPH_OPEN, disc(2))
    return np.asarray(cv2.blur(cv2.dilate(cores, np.ones((25, 25))), (9, 9)), np.uint8)


def verdicts(rgb: UInt8Array, alpha: UInt8Array) -> FloatArray:
    """A map in which each region of even colour is subject or not, as most of its `alpha` is."""
    own = np.divide(alpha, 255, dtype=np.float32)
    pooled = smoothed_along(own, lab_bytes(rgb), reach=25, edge=45)
    balance = cv2.GaussianBlur(0.6 * pooled + 0.4 * own - 0.5, (0, 0), 2)
    return sigmoid(np.asarray(30 * balance, np.float32))


def within_reach(alpha: UInt8Array, coarse: UInt8Array, map_pixel: float) -> UInt8Array:
    """`alpha` near the map's edge, and the map's own verdict elsewhere and along its thin parts.

    `map_pixel` is the side of a pixel of the original map, in pixels of `alpha`.
    """
    inside = (coarse > 127).view(np.uint8)
    depth, distance = (cv2.distanceTransform(one, cv2.DIST_L2, 5) for one in (inside, 1 - inside))
    reach = _REACH_IN_MAP_PIXELS * map_pixel
    around = np.ones((2 * round(reach) + 1,) * 2, np.uint8)
    # A thin part gives up no more than the outer half of its depth.
    inward_reach = np.minimum(cv2.dilate(depth, around) / 2, reach)
    least, most = (depth - inward_reach) / map_pixel, (reach - distance) / map_pixel + 1
    floor, ceiling = (cv2.convertScaleAbs(one.clip(0, 1), alpha=255) for one in (least, most))
    return alpha.clip(floor, ceiling)
