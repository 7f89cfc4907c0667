"""From a small saliency map to an alpha matte that follows the full-size photo's edges."""

import math

import cv2
import numpy as np

from popout.arrays import Bools, Bytes, Floats
from popout.features.maps import resized
from popout.io.limits import Size
from popout.outputs import closed_form
from popout.outputs.objects import find_objects, only

# The map is wholly trusted where it is this far from 1/2.
_CERTAIN = 0.25
# How far an edge may move, in pixels of the first scale and of each later one.
_FIRST_REACH, _LATER_REACH = 2, 1
_PULL_TO_COARSER = 0.01
_PULL_ON_RIDGES = 10.0
_NOISE_LEVELS = 0.7
_ITERATIONS = 20
# The solver leaves a haze near 0 and 1, which is cut off so that it cannot grow.
_HAZE, _LAST_HAZE = 0.12, 0.05
_PINHOLE_SHARE = 0.0005
_CLEAR_HOLE = 0.1
# Beyond this the map has no clear edges, and finer scales would only cost time and memory.
_MOST_UNKNOWNS = 1_500_000


def matte(rgb: Bytes, saliency: Floats) -> Bytes:
    """Alpha at the photo's size. `saliency` is cut at 1/2 and is no larger than the photo.

    The edge is solved at the map's size, then at about twice that, and so on, each time in a
    narrow band around the last answer. The work so grows with the outline, not with the area.
    """
    alpha = _first_alpha(saliency)
    scales = _pyramid(rgb, (alpha.shape[1], alpha.shape[0]))
    for index, picture in enumerate(scales):
        alpha = resized(alpha, (picture.shape[1], picture.shape[0]))
        unknown = _band(alpha, _LATER_REACH if index else _FIRST_REACH)
        if np.count_nonzero(unknown) > _MOST_UNKNOWNS:
            break
        target = np.divide(alpha[unknown], 255, dtype=np.float32)
        weight = np.full_like(target, _PULL_TO_COARSER)
        if index == 0:
            weight[_ridges(alpha)[unknown]] = _PULL_ON_RIDGES
        solved = closed_form.solve(
            picture, alpha, unknown, target, weight, _NOISE_LEVELS, _ITERATIONS
        )
        alpha[unknown] = _without_haze(solved, _LAST_HAZE if picture is rgb else _HAZE)
    return resized(alpha, (rgb.shape[1], rgb.shape[0]))


def _first_alpha(saliency: Floats) -> Bytes:
    """The map without specks and pinholes, and opaque or clear wherever it is far from an edge."""
    saliency = only(find_objects(saliency, 0.5), saliency, 0.5)
    solid = saliency > 0.5
    solid |= _pinholes(saliency, solid)
    alpha = _without_haze(saliency, 0.5 - _CERTAIN)
    solid_alpha = solid * np.uint8(255)
    return np.where(_band(solid_alpha, _FIRST_REACH), alpha, solid_alpha)


def _pinholes(saliency: Floats, solid: Bools) -> Bools:
    """Small holes that the map is not sure of."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        (~solid).view(np.uint8), connectivity=4
    )
    areas = stats[:, cv2.CC_STAT_AREA]
    sure = np.bincount(labels[saliency < _CLEAR_HOLE], minlength=count) > 9
    return ((areas < _PINHOLE_SHARE * areas[0]) | (~sure & (areas < 0.01 * areas[0])))[labels]


def _pyramid(rgb: Bytes, smallest: Size) -> list[Bytes]:
    """The photo at sizes from `smallest` to its own, each about twice the last."""
    height, width = rgb.shape[:2]
    steps = round(math.log2(max(width / smallest[0], height / smallest[1])))
    scales = [rgb]
    for step in range(1, steps):
        scales.append(resized(scales[-1], (-(-width >> step), -(-height >> step))))
    if steps:
        scales.append(resized(scales[-1], smallest))
    return scales[::-1]


def _band(alpha: Bytes, reach: int) -> Bools:
    """All that is within `reach` of an edge or of a half-transparent pixel."""
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1,) * 2)
    band = cv2.dilate(alpha, disc) > 0
    band &= cv2.erode(alpha, disc) < 255
    return band


def _ridges(alpha: Bytes) -> Bools:
    """The middles of thin parts, which lie wholly in the band and could otherwise melt away."""
    depth = cv2.distanceTransform((alpha > 127).view(np.uint8), cv2.DIST_C, 3)
    return (depth > 0) & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))


def _without_haze(alpha: Floats, haze: float) -> Bytes:
    return np.rint(((alpha - haze) / (1 - 2 * haze)).clip(0, 1) * 255).astype(np.uint8)
