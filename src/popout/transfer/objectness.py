"""Windows that probably hold an object (Alexe, Deselaers and Ferrari: What is an object?, 2010).

Its four cues are measured on a small square copy of the photo, for fixed windows. The shipped index
and stored models are fitted to these numbers.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from popout.arrays import FloatArray, IntArray, UInt8Array
from popout.features.graph_segments import graph_segments
from popout.features.histograms import chi_squared, region_histograms
from popout.features.maps import resized
from popout.kernel import kernel
from popout.scene import Scene, per_scene
from popout.transfer.windows import IntegralImage, areas, extents, scaled

SIDE = 96
LATTICE = 24
SIDES_IN_CELLS = (3, 4, 6, 8, 11, 14, 17, 20, 24)
LARGEST_ASPECT = 3
SALIENCY_SIDES = (16, 24, 32, 48, 64)
SURROUND = 1.6
INNER = 0.7
LAB_BIN_WIDTHS = (64, 16, 16)
BINS = 48


@cache
def candidates() -> FloatArray:
    """Windows of many sizes and shapes, each slid across the picture by a third of its size."""

    def spans(cells: int) -> FloatArray:
        starts = np.linspace(0, 1 - cells / LATTICE, -(-3 * (LATTICE - cells) // cells) + 1)
        return np.column_stack([starts, starts + cells / LATTICE])

    return np.array(
        [
            (left, top, right, bottom)
            for width in SIDES_IN_CELLS
            for height in SIDES_IN_CELLS
            if max(width / height, height / width) < LARGEST_ASPECT
            for left, right in spans(width)
            for top, bottom in spans(height)
        ],
        np.float32,
    )


def multiscale_saliency(grey: UInt8Array, windows: FloatArray) -> FloatArray:
    """How densely the spectral residual, summed over several scales, fills each window.

    Unlike the method `sr`, it keeps the mean brightness and works on grey alone.
    """
    saliency = np.zeros((SIDE, SIDE), np.float32)
    for side in SALIENCY_SIDES:
        spectrum = np.fft.fft2(resized(grey, (side, side)))
        log_amplitude = np.log1p(np.abs(spectrum))
        residual = spectrum * np.exp(-cv2.blur(log_amplitude, (3, 3)))
        energy = cv2.GaussianBlur(np.abs(np.fft.ifft2(residual)) ** 2, (0, 0), 1)
        saliency += resized(energy / (energy.mean() + 1e-12), (SIDE, SIDE))
    return IntegralImage(saliency).means(windows).ravel()


def _shares(bin_of_pixel: IntArray, bins: int) -> IntegralImage:
    """For any window, the share of its pixels in each bin."""
    cell = np.arange(SIDE, dtype=np.int32) * LATTICE // SIDE
    counts = region_histograms(
        cell[:, None] * LATTICE + cell, LATTICE**2, bin_of_pixel.astype(np.uint8)[..., None], bins
    )
    return IntegralImage(counts.reshape(LATTICE, LATTICE, bins) * (LATTICE / SIDE) ** 2)


def _commonest(labels: IntArray, count: int) -> IntArray:
    """Labels renumbered by falling frequency, with all from `count` - 1 on merged."""
    ranks = np.argsort(np.argsort(-np.bincount(labels.ravel()), kind="stable"))
    return ranks.clip(max=count - 1)[labels].astype(np.int32)


def colour_contrast(lab: UInt8Array, windows: FloatArray) -> FloatArray:
    """Chi-squared distance between the Lab histograms of each window and of the ring around it."""
    colours = (lab // np.array(LAB_BIN_WIDTHS, np.int32)) @ np.array([256, 16, 1], np.int32)
    shares = _shares(_commonest(colours.astype(np.int32), BINS), BINS)
    outer = scaled(windows, SURROUND)
    inside = shares.means(windows)[:, 0, 0]
    ring = shares.means(outer)[:, 0, 0] - inside * (areas(windows) / areas(outer))[:, None]
    ring = ring.clip(0) / (ring.sum(axis=1, keepdims=True).clip(1e-3))
    rows = np.arange(len(windows), dtype=np.int32)
    return chi_squared(np.vstack([inside, ring]), rows, rows + len(windows))


def edge_density(grey: UInt8Array, windows: FloatArray) -> FloatArray:
    """Edge pixels just inside each window's border, per length of that border."""
    edges = IntegralImage(cv2.Canny(cv2.GaussianBlur(grey, (3, 3), 0), 60, 150) > 0)
    inner = scaled(windows, INNER)
    total, core = (edges.means(part).ravel() * areas(part) for part in (windows, inner))
    return (total - core) / extents(inner).sum(axis=1)


def superpixel_straddling(lab: UInt8Array, windows: FloatArray) -> FloatArray:
    """1 where every segment lies wholly inside or wholly outside the window."""
    segments = _commonest(graph_segments(lab, sigma=0.5, scale=250, min_size=25), BINS)
    sizes = np.bincount(segments.ravel()).astype(np.float32) / segments.size
    inside = _shares(segments, len(sizes)).means(windows)[:, 0, 0]
    outside = sizes / areas(windows)[:, None] - inside
    return 1 - np.minimum(inside, outside).sum(axis=1)


@per_scene
def cues(scene: Scene) -> FloatArray:
    """The four cues of every candidate, with shape (4, candidates)."""
    lab, grey = (resized(picture, (SIDE, SIDE)) for picture in (scene.lab(), scene.grey()))
    windows = candidates()
    return np.stack(
        [
            multiscale_saliency(grey, windows),
            colour_contrast(lab, windows),
            edge_density(grey, windows),
            superpixel_straddling(lab, windows),
        ]
    )


@dataclass(frozen=True, eq=False)
class Objectness:
    """Naive Bayes. Row by row, each cue's log likelihood ratio is `evidence` at `levels`."""

    levels: FloatArray
    evidence: FloatArray

    def windows(self, scene: Scene, count: int, overlap: float) -> FloatArray:
        """The best `count` candidates, skipping any that overlap a better one by over `overlap`."""
        log_odds = np.sum(list(map(np.interp, cues(scene), self.levels, self.evidence)), axis=0)
        ranked = candidates()[np.argsort(-log_odds, kind="stable")]
        return ranked[_distinct(ranked, count, overlap)]


@kernel
def intersection_over_union(one: FloatArray, other: FloatArray) -> float:
    width = max(0, min(one[2], other[2]) - max(one[0], other[0]))
    height = max(0, min(one[3], other[3]) - max(one[1], other[1]))
    both = (one[2] - one[0]) * (one[3] - one[1]) + (other[2] - other[0]) * (other[3] - other[1])
    return width * height / (both - width * height)


@kernel
def _distinct(ranked: FloatArray, count: int, overlap: float) -> IntArray:
    kept = np.empty(count, np.int32)
    found = 0
    for index in range(len(ranked)):
        for earlier in range(found):
            if intersection_over_union(ranked[index], ranked[kept[earlier]]) > overlap:
                break
        else:
            kept[found] = index
            found += 1
            if found == count:
                break
    return kept[:found]
