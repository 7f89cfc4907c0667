"""What is known of each pixel: the transferred masks, and the photo's own fine detail.

Stored models depend on these definitions. Changing one needs a new version of the format, and a
new one goes last, where older models can give it no weight.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array
from popout.features.colour import lab_bytes
from popout.features.edge_aware import smoothed_along
from popout.features.maps import magnitude, resized
from popout.features.odds import sigmoid
from popout.features.slic import slic
from popout.kernel import kernel
from popout.learning.layout import shaped_like
from popout.learning.matcher import Matcher
from popout.learning.views import View
from popout.transfer.contrast import background_contrast, hsv_bins

GUIDANCE_CUES, DETAIL_CUES, COLOUR_CUES = 8, 17, 2
CUES = GUIDANCE_CUES + DETAIL_CUES + COLOUR_CUES
SMOOTHED_MAP_CUES = [0, 5]
"""These add up to the transferred map, smoothed up to the photo's edges."""
WIDELY_BLURRED_CUE = 4
SAMPLES_PER_CELL = 4
SELF_RIDGE = 2.0
DETAIL_SIGMAS, GROUND_SIGMA = (1, 2, 4), 8
LAB_BINS = (16, 32, 32)


@dataclass(frozen=True, eq=False)
class TransferredMaps:
    """Small maps of one photo."""

    plain: FloatArray
    """The mean of the views' transferred masks, relative to a faint peak."""
    relative: FloatArray
    """The same relative to its own peak, unless that is faint."""
    self_matched: FloatArray
    """Where the photo resembles its own best-matched windows."""


def _blurred(values: FloatArray, sigma: float) -> FloatArray:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), sigma))


def transferred(
    rgb: UInt8Array, views: list[View], matcher: Matcher, cells: int, faint_peak: float
) -> TransferredMaps:
    small = shaped_like((rgb.shape[1], rgb.shape[0]), (SAMPLES_PER_CELL * cells) ** 2)
    points = [matcher.points(view.descriptors) for view in views]
    masks = map(matcher.soft_masks, points)
    plain = np.mean(
        [view.placed(own, small) for view, own in zip(views, masks, strict=True)], axis=0
    )
    relative = plain / max(faint_peak, float(_blurred(plain, SAMPLES_PER_CELL / 2).max()))
    return TransferredMaps(
        plain / faint_peak, relative, _self_matched(views[0], points[0], relative)
    )


def _self_matched(view: View, points: FloatArray, relative: FloatArray) -> FloatArray:
    """Transfer once more, by ridge regression, with the photo as its own only example."""
    pieces = view.pieces(sigmoid(12 * (relative - np.float32(0.55))))
    rows = points - points.mean(axis=0)
    gram = rows.T @ rows
    gram += (SELF_RIDGE * gram.trace() / len(rows) + 1e-6) * np.eye(len(gram), dtype=np.float32)
    fitted = rows @ np.linalg.solve(gram, rows.T @ pieces) + pieces.mean(axis=0)
    return view.placed(fitted, (relative.shape[1], relative.shape[0]))


def _guidance(
    rgb: UInt8Array, lab: UInt8Array, maps: TransferredMaps, cell: float
) -> Iterator[FloatArray]:
    size = (rgb.shape[1], rgb.shape[0])
    both = (maps.relative + maps.self_matched) / 2
    sharp = resized(both, size)
    yield sharp
    yield resized(maps.relative - maps.self_matched, size)
    yield resized(maps.plain, size)
    for cells in (0.7, 2):
        yield resized(_blurred(both, cells * SAMPLES_PER_CELL), size)
    for reach, edge in ((cell, 40), (3 * cell, 120)):
        yield smoothed_along(sharp, lab, reach, edge) - sharp
    half = shaped_like(size, size[0] * size[1] / 4)
    labels = slic(resized(lab, half), max(cell / 2, 2), 15)
    bins, location = hsv_bins(resized(rgb, half)), resized(both, half)
    yield resized(background_contrast(labels, bins, location, 5, 0.5), size)


def _detail(lab: UInt8Array) -> Iterator[NDArray[Any]]:
    """Spots, lines and edges at several scales."""
    lightness, *colours = (plane.astype(np.float32) for plane in cv2.split(lab))
    ground = _ground(lightness)
    yield lightness - ground
    for sigma in DETAIL_SIGMAS:
        smooth = _blurred(lightness, sigma)
        dx, dy, xx, yy, xy = (
            cv2.Sobel(smooth, -1, *order, scale=sigma ** sum(order))
            for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        # The sum and the difference of the Hessian's eigenvalues.
        yield xx + yy
        yield magnitude(xx - yy, 2 * xy)
        yield magnitude(dx, dy)
        yield smooth - ground
    for colour in colours:
        ground = _ground(colour)
        yield colour - ground
        yield _blurred(colour, 2) - ground


def _ground(plane: FloatArray) -> FloatArray:
    """Blurred by `GROUND_SIGMA`, at half the size. Going down and up each add a variance of 1."""
    half = _blurred(np.asarray(cv2.pyrDown(plane)), (GROUND_SIGMA**2 - 2) ** 0.5 / 2)
    return np.asarray(cv2.pyrUp(half, dstsize=plane.shape[::-1]))


@kernel
def _relative(response: FloatArray, cue: FloatArray) -> None:
    """Scales a response by its usual strength, and flattens the strongest."""
    total = 0.0
    for value in response:
        total += abs(value)
    usual = np.float32(total / len(response) + 0.1)
    for index in range(len(response)):
        cue[index] = response[index] / np.sqrt(usual * (usual + abs(response[index])))


def _colours(lab: UInt8Array, smoothed: FloatArray, around: FloatArray) -> Iterator[FloatArray]:
    """Whether a colour is commoner in the subject, by the `smoothed` map, or else `around` it."""
    bins: NDArray[Any] = np.zeros(lab.shape[:2], np.uint16)
    for plane, count in zip(cv2.split(lab), LAB_BINS, strict=True):
        bins = bins * count + plane // (256 // count)
    counted, inside, near = (each[::2, ::2].ravel() for each in (bins, smoothed, around))
    weights = (inside**2, (1 - inside) ** 2 * (near + 0.02))
    counts = (np.bincount(counted, each, math.prod(LAB_BINS)) for each in weights)
    subject, ground = (each / (each.sum() + 1e-6) + 1e-4 for each in counts)
    evidence = (subject / (subject + ground) - 0.5).astype(np.float32).take(bins)
    yield evidence
    yield _blurred(evidence, 3)


def pixel_cues(rgb: UInt8Array, maps: TransferredMaps, cells: int) -> FloatArray:
    """With shape (`CUES`, pixels). The first is the transferred map."""
    lab = lab_bytes(rgb)
    cell = (rgb.shape[0] * rgb.shape[1]) ** 0.5 / cells
    cues = np.empty((CUES, *rgb.shape[:2]), np.float32)
    guidance, detail, colours = np.split(cues, np.cumsum([GUIDANCE_CUES, DETAIL_CUES]))
    for plane, cue in zip(guidance, _guidance(rgb, lab, maps, cell), strict=True):
        plane[:] = cue
    for plane, response in zip(detail, _detail(lab), strict=True):
        _relative(response.ravel(), plane.ravel())
    smoothed = guidance[SMOOTHED_MAP_CUES].sum(axis=0).clip(0, 1)
    colours[0], colours[1] = _colours(lab, smoothed, guidance[WIDELY_BLURRED_CUE])
    return cues.reshape(CUES, -1)
