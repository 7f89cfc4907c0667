"""Distances and weights between all pairs of points, which are rows."""

import numpy as np

from popout.arrays import FloatArray
from popout.features.odds import gaussian


def squared_distances(points: FloatArray, others: FloatArray | None = None) -> FloatArray:
    """From each of `points` to each of `others`, by default the points themselves."""
    # The expansion of the square loses digits far from the origin.
    origin = points.mean(axis=0)
    rows, columns = points - origin, (points if others is None else others) - origin
    squares = (-2 * rows) @ columns.T
    squares += np.square(rows).sum(axis=1)[:, None]
    squares += np.square(columns).sum(axis=1)
    return np.maximum(squares, 0, out=squares)


def distances(points: FloatArray, others: FloatArray | None = None) -> FloatArray:
    return np.sqrt(squared_distances(points, others))


def gaussian_shares(squared: FloatArray, sigma: float) -> FloatArray:
    """Gaussian weights of squared distances, with each row summing to 1."""
    weights = gaussian(squared, sigma)
    return weights / weights.sum(axis=1, keepdims=True)


def grid_points(height: int, width: int) -> FloatArray:
    """(y, x) of each cell's middle, row by row, with the grid's longer side as 1."""
    cells = np.indices((height, width), np.float32).reshape(2, -1).T
    return (cells + 0.5) / max(height, width)


def spatial_variances(weights: FloatArray, positions: FloatArray) -> FloatArray:
    """Of the positions under each row of `weights`, summed over both axes."""
    shares = weights / weights.sum(axis=1, keepdims=True)
    return (shares @ positions**2 - (shares @ positions) ** 2).sum(axis=1)
