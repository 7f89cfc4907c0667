"""Which maps each experiment needs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from popout.evaluation import Evaluation
from popout.parameters import Value
from popout.pipeline import Pipeline
from popout.refinement import refiner_class

PRESETS = ("paper", "default")
PRIORS = ("lc", "ft", "hc", "rc", "sf", "gs", "gc", "hdct")
BASELINES = ("sr", "lc", "it", "gb", "ft", "ac", "ca", "hc", "rc", "sf", "lr", "gs")
LAYERS = (1, 2, 3, 4, 5)
ABLATED_PRIOR = "ft"
ABLATIONS: dict[str, dict[str, Value]] = {
    "whole": {},
    "no texture": {"texture": False},
    "no geodesic": {"geodesic": False},
    "neither": {"texture": False, "geodesic": False},
    # Last, since only one refiner has it, and the others keep their colours in the figure.
    "convex hull": {"initial_region": "hull"},
}

Settings = tuple[tuple[str, Value], ...]


@dataclass(frozen=True)
class Run:
    """A method and its refiner each have a preset, so that both refiners can get the same prior."""

    method: str
    preset: str = "default"
    settings: Settings = ()
    refiner: str | None = None
    refiner_settings: Settings = ()

    def refined(self, preset: str, **settings: Value) -> "Run":
        return replace(self, refiner=preset, refiner_settings=tuple(settings.items()))

    def pipeline(self) -> Pipeline:
        pipeline = Pipeline(self.method, refine=False, preset=self.preset, **dict(self.settings))
        if self.refiner:
            refiner = refiner_class(self.refiner)
            pipeline.refiner = refiner.configured(self.refiner, dict(self.refiner_settings))
        return pipeline


def ablations(preset: str) -> dict[str, dict[str, Value]]:
    """Those that the preset's refiner has the parameters for."""
    known = refiner_class(preset).rules().keys()
    return {name: settings for name, settings in ABLATIONS.items() if settings.keys() <= known}


def ablation_runs(preset: str) -> dict[str, Run]:
    """Fig. 1 of the refinement paper."""
    prior = Run(ABLATED_PRIOR)
    runs = {name: prior.refined(preset, **one) for name, one in ablations(preset).items()}
    return {"unrefined": prior, **runs}


def prior_runs(preset: str | None) -> dict[str, Run]:
    """Fig. 2 of the refinement paper. Without a preset, the priors are not refined."""
    return {method: Run(method, refiner=preset) for method in PRIORS}


def baseline_runs() -> dict[str, Run]:
    """Fig. 5 and 6a of the mask transfer paper."""
    transfers = {f"transfer, {preset}": Run("transfer", preset) for preset in PRESETS}
    return transfers | {method: Run(method) for method in BASELINES}


def layer_runs(preset: str) -> dict[str, Run]:
    """Fig. 6b and 6c of the mask transfer paper."""
    runs = {f"J = {count}": Run("transfer", preset, (("layers", count),)) for count in LAYERS}
    return {"slsm": Run("slsm", preset), **runs}


EXPERIMENTS = {
    "ablations": [run for preset in PRESETS for run in ablation_runs(preset).values()],
    "priors": [run for preset in (None, *PRESETS) for run in prior_runs(preset).values()],
    "baselines": [*baseline_runs().values()],
    "layers": [run for preset in PRESETS for run in layer_runs(preset).values()],
}

Results = Mapping[str, Mapping[Run, Evaluation]]
"""By the name of the set."""
