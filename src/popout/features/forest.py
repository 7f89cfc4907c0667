"""Prediction by a random forest (Breiman 2001) that is stored as arrays."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import FloatArray, UInt8Array


@dataclass(frozen=True, eq=False)
class Forest:
    """A row for each tree. Trees are complete: node n has the children 2n + 1 and 2n + 2."""

    features: UInt8Array
    thresholds: FloatArray
    """A sample takes the second child if its feature exceeds this."""
    leaves: FloatArray

    def __call__(self, samples: FloatArray) -> FloatArray:
        """The mean over the trees of the leaf that each row reaches."""
        count, forks = self.features.shape
        trees, rows = np.arange(count)[:, None], np.arange(len(samples))
        nodes = np.zeros((count, len(samples)), np.intp)
        for _ in range(forks.bit_length()):
            values = samples[rows, self.features[trees, nodes]]
            nodes = 2 * nodes + 1 + (values > self.thresholds[trees, nodes])
        return self.leaves[trees, nodes - forks].mean(axis=0, dtype=np.float32)
