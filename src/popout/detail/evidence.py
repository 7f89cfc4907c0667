"""What the colours say about each pixel, given where a coarse map is sure.

This is the first paper's likelihood and geodesic weight, taken down to single pixels. The detail
network was trained on these planes, so a change here needs new weights.
"""

import math

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.filling import spread
from popout.features.maps import resized
from popout.features.paths import weakest_links
from popout.kernel import kernel

PLANES = 8
"""Red, green and blue, and then those below."""
COARSE, UNLIKE, LINKED, MIXTURE, POSTERIOR = range(3, PLANES)

_CELL = 4
_BIN_SHIFT = 3
_BINS = 256 >> _BIN_SHIFT


def evidence(rgb: UInt8Array, coarse: FloatArray) -> UInt8Array:
    """HxWx8 planes. `coarse` is a map in 0..1 of the same view, at any resolution."""
    height, width = rgb.shape[:2]
    cells = (-(-width // _CELL), -(-height // _CELL))
    samples = np.asarray(cv2.resize(rgb, cells, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    shares = resized(coarse, cells)
    in_subject, in_background = _sure(shares, 3), _sure(1 - shares, 5)
    front, back = (
        resized(np.asarray(cv2.convertScaleAbs(spread(colours, known)), np.uint8), (width, height))
        for colours, known in (
            (resized(rgb, cells), in_subject),
            (_colour_and_grain(samples), in_background),
        )
    )
    planes = np.empty((height, width, PLANES), np.uint8)
    posterior = _posterior(samples, in_subject, in_background)
    _compare(np.require(rgb, requirements=["C", "W"]), front, back, posterior, planes)
    levels = np.asarray(cv2.convertScaleAbs(resized(coarse, (width, height)), alpha=255))
    planes[..., COARSE] = levels
    planes[..., LINKED] = _linked(np.ascontiguousarray(planes[..., UNLIKE]), levels > 160)
    return planes


def _sure(share: FloatArray, margin: int) -> FloatArray:
    """High well inside. The rest counts a little, for subjects that have no inside."""
    inner = cv2.erode(share, np.ones((margin, margin), np.uint8))
    return (np.maximum(inner - 0.8, 0) * 5) ** 2 + 0.01 * np.maximum(share - 0.3, 0) ** 4


def _colour_and_grain(samples: UInt8Array) -> UInt8Array:
    """Medians, so that a chain which the map missed does not count as background."""
    colour = cv2.medianBlur(samples, 5)
    departure = cv2.transform(cv2.absdiff(samples, colour), np.ones((1, 3)))
    return np.asarray(
        cv2.merge([*cv2.split(colour), cv2.blur(cv2.medianBlur(departure, 5), (3, 3))])
    )


def _posterior(
    samples: UInt8Array, in_subject: FloatArray, in_background: FloatArray
) -> UInt8Array:
    """For each colour, the chance that it is the subject's, from two histograms."""
    red, green, blue = (samples >> _BIN_SHIFT).reshape(-1, 3).T.astype(np.intp)
    bins = (red * _BINS + green) * _BINS + blue
    likelihoods = []
    for weights in (in_subject, in_background):
        cube = np.bincount(bins, weights.ravel(), _BINS**3).astype(np.float32).reshape((_BINS,) * 3)
        counts = cv2.blur(cv2.blur(cube, (3, 3)).reshape(-1, _BINS), (3, 1))
        likelihoods.append(counts.ravel() / (counts.sum() + 1e-9) + 2e-6)
    subject, background = likelihoods
    return (255 * subject / (subject + background)).astype(np.uint8)


@kernel
def _compare(
    rgb: UInt8Array, front: UInt8Array, back: UInt8Array, posterior: UInt8Array, planes: UInt8Array
) -> None:
    for y in range(rgb.shape[0]):
        for x in range(rgb.shape[1]):
            distance, along, contrast, colour = 0.0, 0.0, 0.0, 0
            for channel in range(3):
                # Bytes would wrap around when subtracted.
                level, behind = float(rgb[y, x, channel]), float(back[y, x, channel])
                seen, expected = level - behind, front[y, x, channel] - behind
                distance += seen * seen
                along += seen * expected
                contrast += expected * expected
                colour = colour * _BINS + (int(level) >> _BIN_SHIFT)
                planes[y, x, channel] = level
            length = math.sqrt(distance)
            planes[y, x, UNLIKE] = 255 * length / (length + 2 * back[y, x, 3] + 14)
            # Where the pixel lies between the two colours; undecided if they are alike.
            mixture = (along + 50) / (contrast + 100)
            planes[y, x, MIXTURE] = min(max(48 + 160 * mixture, 0.0), 255.0)
            planes[y, x, POSTERIOR] = posterior[colour]


def _linked(unlike: UInt8Array, subject: BoolArray) -> UInt8Array:
    """How unlike the background the best path from the subject stays, at its weakest point."""
    passable = np.asarray(cv2.dilate(unlike, np.ones((3, 3), np.uint8)), np.uint8)
    reached = weakest_links(passable[::2, ::2], subject[::2, ::2])
    return reached.repeat(2, 0).repeat(2, 1)[: unlike.shape[0], : unlike.shape[1]]
