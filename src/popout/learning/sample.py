"""A bounded, weighted sample of any number of training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from popout.arrays import FloatArray, UInt8Array

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of windows or of pixels. `folds` holds the validation fold of each row's example."""

    inputs: NDArray[np.float16]
    targets: NDArray[np.float16]
    weights: FloatArray
    folds: UInt8Array

    @classmethod
    def of_example(
        cls, inputs: NDArray[np.floating], targets: FloatArray, weights: FloatArray, fold: int
    ) -> "Sample":
        folds = np.full(len(inputs), fold, np.uint8)
        return cls(
            inputs.astype(np.float16, copy=False), targets.astype(np.float16), weights, folds
        )

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        if len(samples) == 1:
            return samples[0]
        return cls(*map(np.concatenate, zip(*(vars(s).values() for s in samples), strict=True)))

    def __len__(self) -> int:
        return len(self.weights)

    def rows(self, chosen: NDArray[Any] | slice) -> "Sample":
        return Sample(*(array[chosen] for array in vars(self).values()))

    def examples(self) -> list[slice]:
        """The rows keep their order, and consecutive examples with a subject differ in fold."""
        starts = np.flatnonzero(self.folds[1:] != self.folds[:-1]) + 1
        return [slice(*ends) for ends in pairwise([0, *starts.tolist(), len(self)])]

    def thinned(self, limit: int, random: np.random.Generator) -> "Sample":
        """At most `limit` rows, by priority sampling: weighted sums keep their expected values."""
        if len(self) <= limit:
            return self
        priorities = self.weights / (1 - random.random(len(self)))
        order = np.argsort(-priorities)
        kept = self.rows(np.sort(order[:limit]))
        return replace(kept, weights=kept.weights.clip(np.float32(priorities[order[limit]])))


class Reservoir:
    """Collects samples, holding at most twice `limit` rows and the newest sample."""

    def __init__(self, limit: int, random: np.random.Generator) -> None:
        self._limit, self._random = limit, random
        self._parts: list[Sample] = []

    def add(self, sample: Sample) -> None:
        self._parts.append(sample)
        if sum(map(len, self._parts)) > 2 * self._limit:
            self.sample()

    def sample(self) -> Sample:
        self._parts = [Sample.joined(self._parts).thinned(self._limit, self._random)]
        return self._parts[0]
