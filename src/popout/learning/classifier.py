"""The small network that turns a pixel's cues into the probability of the subject."""

from dataclasses import dataclass

import numpy as np

from popout.arrays import Floats
from popout.features.odds import sigmoid

PIXELS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Classifier:
    """One hidden layer of rectified units."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_bias: Floats

    def hidden(self, rows: Floats) -> Floats:
        return np.maximum(rows @ self.hidden_weights + self.hidden_biases, 0)

    def output(self, hidden: Floats) -> Floats:
        return sigmoid(hidden @ self.output_weights + self.output_bias)

    def __call__(self, cues: Floats) -> Floats:
        """The probability for each column of `cues`."""
        parts = np.array_split(cues, -(-cues.shape[1] // PIXELS_AT_ONCE), axis=1)
        return np.concatenate([self.output(self.hidden(part.T)) for part in parts])
