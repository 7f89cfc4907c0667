"""Small fitted networks with one hidden layer of rectified units."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from popout.arrays import FloatArray
from popout.features.linear_algebra import small_product
from popout.io.fitted import fitted_arrays

Rows = Any
"""A NumPy array, or in training a tensor."""
Product = Callable[[Rows, Rows], Rows]


def _affine(rows: Rows, weights: Rows, biases: Rows, product: Product) -> Rows:
    sums = product(rows, weights)
    sums += biases
    return sums


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Each layer takes a row for each example, and multiplies by the caller's `product`."""

    hidden_weights: Rows
    hidden_biases: Rows
    output_weights: Rows
    output_bias: Rows

    def hidden(self, cues: Rows, product: Product) -> Rows:
        return _affine(cues, self.hidden_weights, self.hidden_biases, product).clip(min=0)

    def output(self, hidden: Rows, product: Product) -> Rows:
        return _affine(hidden, self.output_weights, self.output_bias, product)

    def for_raw_cues(self, mean: FloatArray, spread: FloatArray) -> Self:
        """What this one makes of standardised cues, the result makes of the cues themselves."""
        weights = self.hidden_weights / spread[:, None]
        biases = self.hidden_biases - mean @ weights
        return type(self)(weights, biases, self.output_weights, self.output_bias)

    def arrays(self, name: str) -> dict[str, FloatArray]:
        """As `Perceptrons` holds it."""
        columns = self.output_weights.reshape(len(self.output_weights), -1)
        layers = {
            f"{name}.hidden": (self.hidden_weights, self.hidden_biases),
            f"{name}.output": (columns, self.output_bias),
        }
        return {key: np.vstack(layer, dtype=np.float32) for key, layer in layers.items()}


@dataclass(frozen=True)
class Perceptrons:
    """Those of one fitted file, by name. Training runs them on tensors, with its own `product`.

    The arrays of each are `NAME.hidden` and `NAME.output`, with the biases as their last rows,
    and `NAME.mean` and `NAME.spread`, if its cues are standardised.
    """

    arrays: Mapping[str, Rows]
    product: Product = small_product

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(fitted_arrays(path))

    def __call__(self, name: str, cues: Rows) -> Rows:
        """A row of outputs for each row of `cues`."""
        if f"{name}.mean" in self.arrays:
            cues = (cues - self.arrays[f"{name}.mean"]) / self.arrays[f"{name}.spread"]
        model = Perceptron(*self._layer(f"{name}.hidden"), *self._layer(f"{name}.output"))
        return model.output(model.hidden(cues, self.product), self.product)

    def linear(self, name: str, rows: Rows) -> Rows:
        """Through a layer that stands alone."""
        return _affine(rows, *self._layer(name), self.product)

    def _layer(self, name: str) -> tuple[Rows, Rows]:
        return self.arrays[name][:-1], self.arrays[name][-1]
