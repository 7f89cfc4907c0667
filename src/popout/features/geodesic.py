"""Shortest paths on a region graph."""

import numpy as np

from popout.arrays import Floats, Ints
from popout.kernel import kernel

_LANES = 32


def geodesic_distances(count: int, first: Ints, second: Ints, weights: Floats) -> Floats:
    """All shortest path lengths in an undirected graph. An edge of weight 0 is still an edge."""
    distances = np.full((count, -(-count // _LANES) * _LANES), np.inf, np.float32)
    distances[first, second] = distances[second, first] = weights
    distances[np.arange(count), np.arange(count)] = 0
    _floyd_warshall(distances, np.empty_like(distances[0]))
    return distances[:, :count]


@kernel
def _floyd_warshall(distances: Floats, onward: Floats) -> None:
    """Cubic, yet on a few hundred regions its vector loop beats Dijkstra's heap."""
    for via in range(len(distances)):
        for end in range(len(onward)):
            onward[end] = distances[via, end]
        for start in range(len(distances)):
            leg = onward[start]
            if leg < np.inf:
                for end in range(len(onward)):
                    detour, direct = leg + onward[end], distances[start, end]
                    distances[start, end] = detour if detour < direct else direct
