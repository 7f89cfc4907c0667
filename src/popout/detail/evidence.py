"""What the colours say about each pixel, given where a coarse map is sure.

This is the first paper's likelihood and geodesic weight, taken down to single pixels. The detail
network was trained on these planes, so a change here needs new weights.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from popout.arrays import BoolArray, FloatArray, UInt8Array
from popout.features.colour_cube import colour_bins, colour_likelihood
from popout.features.filling import spread
from popout.features.maps import dot, resized
from popout.features.paths import weakest_links

PLANES = 8
"""Red, green and blue, and then those below."""
COARSE, UNLIKE, LINKED, MIXTURE, POSTERIOR = range(3, PLANES)

_CELL = 4
_BAND_PIXELS = 16_000


def evidence(rgb: UInt8Array, coarse: FloatArray) -> UInt8Array:
    """HxWx8 planes. `coarse` is a map in 0..1 of the same view, at any resolution."""
    height, width = rgb.shape[:2]
    cells = (-(-width // _CELL), -(-height // _CELL))
    samples = np.asarray(cv2.resize(rgb, cells, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
    shares = resized(coarse, cells)
    in_subject, in_background = _sure(shares, 3), _sure(1 - shares, 5)
    front, (*back, grain) = (
        [
            resized(np.asarray(plane, np.uint8), (width, height))
            for plane in cv2.split(cv2.convertScaleAbs(spread(colours, known)))
        ]
        for colours, known in (
            (resized(rgb, cells), in_subject),
            (_colour_and_grain(samples), in_background),
        )
    )
    channels = [np.asarray(plane, np.uint8) for plane in cv2.split(rgb)]
    unlike, mixture = _compared(channels, front, back, grain)
    levels = np.asarray(cv2.convertScaleAbs(resized(coarse, (width, height)), alpha=255))
    linked = _linked(unlike, levels > 160)
    posterior = _posterior(samples, in_subject, in_background).take(colour_bins(rgb))
    return np.asarray(cv2.merge([*channels, levels, unlike, linked, mixture, posterior]), np.uint8)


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
    bins = colour_bins(samples)
    subject, background = (
        colour_likelihood(bins, weights) + 2e-6 for weights in (in_subject, in_background)
    )
    return (255 * subject / (subject + background)).astype(np.uint8)


def _compared(
    channels: Sequence[UInt8Array],
    front: Sequence[UInt8Array],
    back: Sequence[UInt8Array],
    grain: UInt8Array,
) -> tuple[UInt8Array, UInt8Array]:
    """How unlike the background each pixel is, and where it lies between the two colours."""
    unlike, mixture = np.empty_like(grain), np.empty_like(grain)
    # In bands that fit the cache, which halves the time.
    step = max(1, _BAND_PIXELS // grain.shape[1])
    for rows in (slice(top, top + step) for top in range(0, len(grain), step)):
        behind = np.array([plane[rows] for plane in back], np.float32)
        seen, expected = (
            np.array([plane[rows] for plane in planes], np.float32) - behind
            for planes in (channels, front)
        )
        length = np.sqrt(dot(seen, seen))
        unlike[rows] = 255 * length / (length + grain[rows] * np.float32(2) + 14)
        # Undecided if the two colours are alike.
        share = (dot(seen, expected) + 50) / (dot(expected, expected) + 100)
        mixture[rows] = (48 + 160 * share).clip(0, 255)
    return unlike, mixture


def _linked(unlike: UInt8Array, subject: BoolArray) -> UInt8Array:
    """How unlike the background the best path from the subject stays, at its weakest point."""
    passable = np.asarray(cv2.dilate(unlike, np.ones((3, 3), np.uint8)), np.uint8)
    reached = weakest_links(passable[::2, ::2], subject[::2, ::2])
    doubled = cv2.resize(reached, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    return np.asarray(doubled[: unlike.shape[0], : unlike.shape[1]], np.uint8)
