"""Geodesic weighted Bayesian refinement (Wang, Ma and Chen 2015). Equation numbers are theirs."""

from popout.refinement.base import Refiner
from popout.refinement.local import LocalRefiner
from popout.refinement.paper import PaperRefiner

__all__ = ["Refiner", "refiner_class"]


def refiner_class(preset: str) -> type[Refiner]:
    return PaperRefiner if preset == "paper" else LocalRefiner
