"""A photo abstracted to regions of one colour each."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import BoolArray, FloatArray, IntArray, UInt8Array
from popout.features.colour import lab_units
from popout.features.geodesic import geodesic_distances
from popout.features.histograms import region_vectors
from popout.features.maps import Picture, resized
from popout.features.pairwise import distances, squared_distances
from popout.features.regions import Regions


@dataclass(frozen=True)
class Elements:
    """Matrices have a row and a column for each region."""

    regions: Regions
    colours: FloatArray
    """The mean of each region, in CIE Lab."""
    colour_distances: FloatArray
    squared_spacings: FloatArray
    """Between centres, with the picture's height and width as 1."""
    adjacent: BoolArray
    on_frame: BoolArray

    def resized(self, picture: Picture) -> Picture:
        """At the size of the regions' labels."""
        return _sized_like(picture, self.regions.labels)

    def as_map(self, values: FloatArray) -> FloatArray:
        """The map in which each region has its value."""
        return values.take(self.regions.labels)

    def geodesics(self, links: BoolArray, free_step: float = 0) -> FloatArray:
        """The least colour change along paths of `links`, less `free_step` at each of them."""
        first, second = np.array(np.nonzero(np.triu(links, 1)), np.int32)
        weights = np.maximum(self.colour_distances[first, second] - free_step, 0)
        return geodesic_distances(len(links), first, second, weights)


def _sized_like(picture: Picture, labels: IntArray) -> Picture:
    return resized(picture, (labels.shape[1], labels.shape[0]))


def elements(regions: Regions, lab: UInt8Array) -> Elements:
    """`lab` is as from `lab_bytes`, at any size."""
    colours = lab_units(region_vectors(regions.labels, _sized_like(lab, regions.labels)))
    adjacent = np.zeros((len(regions),) * 2, bool)
    adjacent[regions.first, regions.second] = adjacent[regions.second, regions.first] = True
    spacings = squared_distances(regions.centres)
    on_frame = regions.frame_lengths > 0
    return Elements(regions, colours, distances(colours), spacings, adjacent, on_frame)
