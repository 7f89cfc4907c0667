"""Matching windows to stored ones that carry masks."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import FloatArray, IntArray
from popout.features.pairwise import squared_distances


@dataclass(frozen=True, eq=False)
class Projection:
    """The linear map from descriptors to the short codes that are compared."""

    centre: FloatArray
    axes: FloatArray

    def __call__(self, descriptors: FloatArray) -> FloatArray:
        return (descriptors - self.centre) @ self.axes


def principal_axes(rows: FloatArray, count: int) -> Projection:
    """The projection to `count` dimensions that keeps L2 distances best."""
    centre = rows.mean(axis=0)
    centred = rows - centre
    _, vectors = np.linalg.eigh(centred.T @ centred)
    return Projection(centre, np.ascontiguousarray(vectors[:, ::-1][:, :count]))


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Clusters of training windows: the mean code, the mean mask and the size of each."""

    projection: Projection
    codes: FloatArray
    masks: FloatArray
    members: IntArray

    def soft_masks(self, descriptors: FloatArray, neighbours: int) -> FloatArray:
        """M_k: the mean mask of each window's nearest training windows.

        A prototype counts as many neighbours as it has members; the last one needed counts in part.
        """
        distances = squared_distances(self.projection(descriptors), self.codes)
        enough = min(-(-neighbours // int(self.members.min())), len(self.codes))
        nearest = np.argpartition(distances, enough - 1)[:, :enough]
        order = np.take_along_axis(distances, nearest, 1).argsort()
        nearest = np.take_along_axis(nearest, order, 1)
        counted = np.diff(self.members[nearest].cumsum(axis=1).clip(max=neighbours), prepend=0)
        weights = (counted / counted.sum(axis=1, keepdims=True)).astype(np.float32)
        return np.stack(
            [
                np.tensordot(shares[shares > 0], self.masks[chosen[shares > 0]], 1)
                for shares, chosen in zip(weights, nearest, strict=True)
            ]
        )
