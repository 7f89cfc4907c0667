"""The default refiner's small fitted models, which `training.refiner` writes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from popout.features.linear_algebra import small_product
from popout.io.fitted import fitted_arrays

SHIPPED = Path(__file__).with_suffix(".npz")

Rows = Any
"""A NumPy array, or in training a tensor."""


@dataclass(frozen=True)
class Perceptrons:
    """Named models with one hidden layer. Training runs them on tensors, with its own `product`.

    The arrays of a model are `NAME.hidden` and `NAME.output`, each with its bias as the last row,
    and `NAME.mean` and `NAME.spread`, if its cues are standardised.
    """

    arrays: Mapping[str, Rows]
    product: Callable[[Rows, Rows], Rows] = small_product

    def __call__(self, name: str, cues: Rows) -> Rows:
        """A row of outputs for each row of `cues`."""
        if f"{name}.mean" in self.arrays:
            cues = (cues - self.arrays[f"{name}.mean"]) / self.arrays[f"{name}.spread"]
        return self.layer(f"{name}.output", self.layer(f"{name}.hidden", cues).clip(min=0))

    def layer(self, name: str, rows: Rows) -> Rows:
        weights = self.arrays[name]
        return self.product(rows, weights[:-1]) + weights[-1]


def shipped_perceptrons() -> Perceptrons:
    return Perceptrons(fitted_arrays(SHIPPED))
