"""The graph of a segmentation: which regions touch, and along how much border."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import FloatArray, IntArray
from popout.kernel import kernel


@dataclass(frozen=True)
class Regions:
    """Lengths count pixel sides. Edge k joins regions `first[k] < second[k]`."""

    labels: IntArray
    areas: FloatArray
    centres: FloatArray
    """(y, x) of each region, with the picture's height and width as 1."""
    perimeters: FloatArray
    frame_lengths: FloatArray
    """The part of each perimeter that lies on the picture's frame."""
    first: IntArray
    second: IntArray
    border_lengths: FloatArray

    def __len__(self) -> int:
        return len(self.areas)


def region_graph(labels: IntArray) -> Regions:
    """The graph of labels numbered from 0 without gaps. Memory is quadratic in their number."""
    count = int(labels.max()) + 1
    moments = np.zeros((count, 3), np.int64)
    crossings = np.zeros((count, count), np.int32)
    _scan(labels, moments, crossings)
    shared = crossings + crossings.T
    ends = np.array(np.divmod(np.flatnonzero(shared > 0), count), np.int32)
    first, second = ends.compress(ends[0] < ends[1], axis=1)
    frame = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    frame_lengths = np.bincount(frame, minlength=count)
    return Regions(
        labels=labels,
        areas=moments[:, 0].astype(np.float32),
        centres=((moments[:, 1:] / moments[:, :1] + 0.5) / labels.shape).astype(np.float32),
        perimeters=(shared.sum(axis=1) + frame_lengths).astype(np.float32),
        frame_lengths=frame_lengths.astype(np.float32),
        first=first,
        second=second,
        border_lengths=shared[first, second].astype(np.float32),
    )


@kernel
def _scan(labels: IntArray, moments: np.ndarray, crossings: IntArray) -> None:
    height, width = labels.shape
    for y in range(height):
        start = 0
        for x in range(width):
            here = labels[y, x]
            if y and labels[y - 1, x] != here:
                crossings[here, labels[y - 1, x]] += 1
            if x + 1 < width and labels[y, x + 1] == here:
                continue
            if x + 1 < width:
                crossings[here, labels[y, x + 1]] += 1
            length = x + 1 - start
            moments[here, 0] += length
            moments[here, 1] += length * y
            moments[here, 2] += length * (start + x) // 2
            start = x + 1
