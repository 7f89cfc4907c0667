"""Geodesic weighted Bayesian refinement (Wang, Ma and Chen 2015). Equation numbers are theirs."""

from popout.refinement.base import Refiner
from popout.refinement.local import LocalRefiner
from popout.refinement.paper import PaperRefiner


def refiner_class(preset: str) -> type[Refiner]:
    return PaperRefiner if preset == "paper" else LocalRefiner
