"""What the default refiner reads from the photo: how its regions look, and how they are joined."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np

from popout.arrays import FloatArray, IntArray
from popout.features.geodesic import boundary_connectivity
from popout.features.histograms import region_vectors
from popout.features.linear_algebra import small_product
from popout.features.odds import gaussian
from popout.features.pairwise import distances
from popout.features.perceptrons import Perceptrons
from popout.features.regions import Regions
from popout.kernel import kernel
from popout.refinement.appearance import Appearance, region_appearance
from popout.refinement.similarity import region_geodesics, similarity_features
from popout.scene import Scene, per_scene

SHRINK = 2
TINY = np.float32(1e-4)
# In bytes of Lab. Shading changes L within one object, so a and b count for more.
COLOUR_SCALE = np.array([1 / 40, 1 / 16, 1 / 16], np.float32)
COARSE_BLUR = 5
REACHES = (1, 3, 10)
"""Multiples of the sigma of Eq. 7, at each of which the geodesic weight is taken."""
BOTTOM = 0.9


@dataclass(frozen=True)
class Graph:
    regions: Regions
    alike: FloatArray
    """(2, regions, regions) in 0..1: by the overlap of histograms, and by mean colour."""
    region_cues: FloatArray
    edge_cues: FloatArray


@dataclass(frozen=True)
class Surroundings:
    """The ways in which each region looks at the others, and what it sees there."""

    joined: FloatArray
    """The weights of Eq. 7 at the middle one of `REACHES`."""
    pooling: FloatArray
    """(ways, regions, regions), with rows that sum to 1."""
    cues: FloatArray


def _slopes(planes: Sequence[cv2.typing.MatLike]) -> list[FloatArray]:
    """How steeply lightness and colour change, from the planes of L, a and b."""
    slopes = ([cv2.Sobel(plane, -1, dx, 1 - dx) for dx in (1, 0)] for plane in planes)
    lightness, a, b = (across * across + down * down for across, down in slopes)
    return [np.sqrt(lightness), np.sqrt(a + b)]


@kernel
def _sum_along_borders(
    labels: IntArray, edge_of: IntArray, values: FloatArray, sums: FloatArray
) -> None:
    height, width = labels.shape
    for y in range(height):
        for x in range(width):
            for v, u in ((y, max(x - 1, 0)), (max(y - 1, 0), x)):
                if labels[v, u] != labels[y, x]:
                    edge = edge_of[labels[v, u], labels[y, x]]
                    for channel in range(values.shape[2]):
                        sums[edge, channel] += values[y, x, channel] + values[v, u, channel]


def border_means(regions: Regions, values: FloatArray) -> FloatArray:
    """The mean of an HxWxC picture over the pixels on both sides of each edge."""
    edges = np.arange(len(regions.first))
    edge_of = np.zeros((len(regions),) * 2, np.int32)
    edge_of[regions.first, regions.second] = edge_of[regions.second, regions.first] = edges
    sums = np.zeros((len(edges), values.shape[2]), np.float32)
    _sum_along_borders(regions.labels, edge_of, values, sums)
    return sums / (2 * regions.border_lengths[:, None])


def _overlaps(appearance: Appearance) -> FloatArray:
    """The Bhattacharyya coefficient of every two regions' distributions of Eq. 12."""
    roots = np.sqrt(appearance.histograms.transpose(1, 0, 2), order="C")
    return reduce(np.multiply, (small_product(root, root.T.copy()) for root in roots))


def _frames(regions: Regions) -> FloatArray:
    """Two columns of shares of the frame. Subjects often stand on its bottom, so that is apart."""
    low = regions.centres[:, :1] > BOTTOM
    return (regions.frame_lengths / regions.frame_lengths.sum())[:, None] * np.hstack([~low, low])


def _extent_cues(regions: Regions, surfaces: FloatArray) -> FloatArray:
    """How large, how spread out and how much on the frame each region's surfaces are.

    `surfaces` is (ways, regions, regions), and the result (ways, regions, cues).
    """
    areas, offsets = regions.areas / regions.areas.sum(), regions.centres - 0.5
    moments = areas[:, None] * np.column_stack([offsets, np.square(offsets).sum(axis=1)])
    size = surfaces @ areas
    y, x, square = (surfaces @ moments).transpose(2, 0, 1) / size
    connectivity = [boundary_connectivity(surfaces, frame, areas) for frame in _frames(regions).T]
    spread = np.maximum(square - y * y - x * x, 0)
    return np.dstack([np.log(size), y, *np.sqrt([*connectivity, square, spread])])


def _edge_cues(
    appearance: Appearance, alike: FloatArray, looks: FloatArray, slopes: FloatArray
) -> FloatArray:
    """The features of Eq. 4, the slopes across the border, and how both ends fit the picture."""
    regions = appearance.regions
    first, second = regions.first, regions.second
    steps = np.column_stack(
        [*np.log(alike[:, first, second] + TINY), np.log1p(border_means(regions, slopes))]
    )
    # A step counts for more where its neighbours are smaller.
    ends = np.concatenate([first, second])[:, None]
    usual = region_vectors(ends, np.tile(steps, (2, 1))[:, None]) if len(ends) else steps
    profiles = np.sqrt(alike[0] / alike[0].sum(axis=1, keepdims=True))
    return np.column_stack(
        [
            similarity_features(appearance),
            steps,
            np.einsum("ij,ij->i", profiles[first], profiles[second]),
            np.minimum(usual[first], usual[second]),
            np.maximum(usual[first], usual[second]),
            np.minimum(looks[first], looks[second]),
            np.abs(looks[first] - looks[second]),
        ]
    )


@per_scene
def photo_graph(scene: Scene, count: int) -> Graph:
    appearance = region_appearance(scene, count, SHRINK)
    regions = appearance.regions
    lab = scene.shrunk_lab(SHRINK)
    planes = [plane.astype(np.float32) for plane in cv2.split(lab)]
    coarse = [cv2.blur(plane, (COARSE_BLUR,) * 2) for plane in planes]
    slopes = np.asarray(cv2.merge([*_slopes(planes), *_slopes(coarse)]), np.float32)
    colours, busy = region_vectors(regions.labels, lab), region_vectors(regions.labels, slopes)
    alike = np.stack([_overlaps(appearance), np.exp(-distances(colours * COLOUR_SCALE))])
    chroma = np.hypot(*(colours[:, 1:] - 128).T)
    own = np.column_stack([colours, chroma, np.log1p(busy)])
    looks = np.column_stack([own, *_extent_cues(regions, alike)])
    y, x = regions.centres.T - 0.5
    cues = [looks, own - own.mean(axis=0), y, abs(x), np.hypot(y, x)]
    cues += [_frames(regions) * len(regions) ** 0.5]
    return Graph(
        regions, alike, np.column_stack(cues), _edge_cues(appearance, alike, looks, slopes)
    )


def learned_edge_weights(graph: Graph, models: Perceptrons) -> FloatArray:
    """In place of Eq. 6, minus the log of the chance that an edge crosses no subject's outline.

    A path's length is then minus the log of the chance that all of it stays on one side.
    """
    return np.asarray(np.logaddexp(0, models("edges", graph.edge_cues)[:, 0]))


def surroundings(graph: Graph, models: Perceptrons, geodesic: bool, sigma: float) -> Surroundings:
    regions = graph.regions
    # In the ablation every path is free, so that every geodesic weight is 1.
    paths = region_geodesics(regions, learned_edge_weights(graph, models) * np.float32(geodesic))
    squares = paths**2
    joined = np.stack([gaussian(squares, reach * sigma) for reach in REACHES])  # Eq. 7
    pooling = np.stack([*joined, *graph.alike, joined[-1] * graph.alike[0]])
    totals = pooling @ regions.areas
    pooling *= regions.areas
    pooling *= 1 / totals[..., None]
    to_frame = np.column_stack(
        [paths[:, frame > 0].min(axis=1, initial=paths.max()) for frame in _frames(regions).T]
    )
    cues = [graph.region_cues, np.sqrt(to_frame), to_frame / (to_frame.max(axis=0) + TINY)]
    return Surroundings(
        joined[1], pooling, np.column_stack([*cues, *_extent_cues(regions, joined)])
    )
