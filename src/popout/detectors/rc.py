"""Cheng, Mitra, Huang, Torr and Hu: Global contrast based salient region detection, 2015.

This is the journal's version, with its centre bias and border regions. Departures: it segments a
picture of half the size, and a border region is one whose contact with the frame is long for its
area.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from popout.arrays import FloatArray, UInt8Array
from popout.detectors.base import PlainDetector
from popout.features.colour import LIGHTNESS_SCALE, lab_bytes
from popout.features.graph_segments import graph_segments
from popout.features.histograms import region_histograms, region_means
from popout.features.maps import centre_gaussian, stretched, with_long_side
from popout.features.odds import gaussian
from popout.features.pairwise import squared_distances
from popout.features.palette import palette
from popout.features.regions import Regions, region_graph
from popout.parameters import parameter
from popout.scene import Scene

SIDE = 200
SEGMENT_BLUR = 0.5
SMOOTHING = 0.1


@dataclass(frozen=True)
class RegionContrast(PlainDetector):
    """Colour contrast of each segment to those near it (Cheng et al. 2015)."""

    name = "rc"

    segment_scale: float = parameter(80.0, "k of the graph segmentation", low=1, high=10_000)
    smallest_segment: int = parameter(50, "in pixels of a picture 200 long", low=20, high=10_000)
    reach: float = parameter(0.45, "deviation of the spatial weight", low=0.01, high=100)
    spread: float = parameter(0.24, "deviation of the centre bias", low=0.05, high=100)
    border_contact: float = parameter(
        0.7, "frame length over root of area that makes a segment background", low=0, high=1000
    )

    def saliency(self, scene: Scene) -> FloatArray:
        rgb = with_long_side(scene.rgb, min(SIDE, max(scene.size)))
        colours, regions = palette(rgb), self._segments(rgb)
        counts = region_histograms(
            regions.labels, len(regions), colours.indices[..., None], len(colours.shares)
        )[:, 0]
        histograms = counts / regions.areas[:, None]
        inner = regions.frame_lengths < self.border_contact * np.sqrt(regions.areas)
        contrast = self._contrast(regions, histograms @ colours.distances @ histograms.T) * inner
        # Averaging by colour and then by segment again evens out the parts of one object.
        of_colours = colours.smoothed(contrast @ counts / counts.sum(axis=0), SMOOTHING)
        return stretched(histograms @ stretched(of_colours) * inner).take(regions.labels)

    def _segments(self, rgb: UInt8Array) -> Regions:
        lab = cv2.transform(lab_bytes(rgb), np.diag([1 / LIGHTNESS_SCALE, 1, 1]))
        labels = graph_segments(
            np.asarray(lab),
            sigma=SEGMENT_BLUR,
            scale=self.segment_scale,
            min_size=self.smallest_segment,
        )
        return region_graph(labels)

    def _contrast(self, regions: Regions, colour_distances: FloatArray) -> FloatArray:
        """Distance to the other segments, weighted by their size and nearness and by centrality."""
        weights = gaussian(squared_distances(regions.centres), self.reach) * regions.areas
        np.fill_diagonal(weights, 0)
        central = region_means(regions.labels, centre_gaussian(regions.labels.shape, self.spread))
        return central * (weights * colour_distances).sum(axis=1)
