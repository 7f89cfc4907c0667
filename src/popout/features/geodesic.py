"""Shortest paths on a region graph, and the surfaces that they join."""

import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray
from popout.kernel import kernel


def geodesic_distances(
    count: int, first: IntArray, second: IntArray, weights: FloatArray
) -> FloatArray:
    """All shortest path lengths in an undirected graph. An edge of weight 0 is still an edge.

    By vertex elimination (Planken, de Weerdt and van der Krogt 2012). Regions are numbered down
    the picture, so each links to few earlier ones, and the time is far below cubic.
    """
    links = np.full((count, count), np.inf, np.float32)
    links[first, second] = links[second, first] = weights
    distances = np.full((count, count), np.inf, np.float32)
    _eliminate(links)
    _add_back(links, distances)
    return distances


def boundary_connectivity(
    joined: FloatArray,
    on_frame: BoolArray | FloatArray,
    areas: FloatArray | None = None,
    *,
    squared: bool = False,
) -> FloatArray:
    """Each surface's length on the frame over the root of its area (Zhu et al. 2014).

    A row of `joined` says how far each region belongs to one region's surface. Regions count alike,
    unless `on_frame` holds their lengths and `areas` their areas.
    """
    length = joined[:, on_frame > 0].sum(axis=1) if on_frame.dtype == bool else joined @ on_frame
    area = joined.sum(axis=1) if areas is None else joined @ areas
    return length**2 / area if squared else length / np.sqrt(area)


@kernel
def _shorten(row: FloatArray, leg: np.float32, onward: FloatArray, ends: int) -> None:
    for end in range(ends):
        detour, direct = leg + onward[end], row[end]
        row[end] = detour if detour < direct else direct


@kernel
def _eliminate(links: FloatArray) -> None:
    """From the last vertex down, links its earlier neighbours by the paths through it."""
    for via in range(len(links) - 1, 0, -1):
        for start in range(via):
            if links[via, start] < np.inf:
                _shorten(links[start], links[via, start], links[via], start)


@kernel
def _add_back(links: FloatArray, distances: FloatArray) -> None:
    """A vertex reaches all earlier ones through its links, and their distances are known."""
    for start in range(len(links)):
        for via in range(start):
            if links[start, via] < np.inf:
                _shorten(distances[start], links[start, via], distances[via], start)
        distances[start, start] = 0
        for end in range(start):
            distances[end, start] = distances[start, end]
