"""Geodesic weighted Bayesian refinement (Wang, Ma and Chen 2015)."""

from dataclasses import dataclass

from popout.arrays import Floats
from popout.parameters import Parameterised
from popout.scene import Scene


@dataclass(frozen=True)
class Refiner(Parameterised):
    def __call__(self, scene: Scene, prior: Floats) -> Floats:
        raise NotImplementedError


def refiner_class(preset: str) -> type[Refiner]:
    return Refiner
