"""From the settings of a comparison to its pipelines."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from popout.detectors import DEFAULT_METHOD, detector_class
from popout.errors import SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.parameters import Value, unknown
from popout.pipeline import Pipeline
from popout.refinement import refiner_class


@dataclass(frozen=True)
class Contender:
    name: str
    pipeline: Pipeline


def contenders(
    methods: Sequence[str] = (),
    models: Sequence[str | os.PathLike[str]] = (),
    *,
    refine: bool | None = None,
    preset: str = "default",
    device: str = "cpu",
    max_megapixels: float = MAX_MEGAPIXELS,
    parameters: Mapping[str, Value] | None = None,
) -> list[Contender]:
    """Each method and model, without and with refinement unless `refine` chooses one.

    A parameter goes to every method that has it, and to the refiner.
    """
    methods = methods if methods or models else [DEFAULT_METHOD]
    parameters = parameters or {}
    of_refiner = refiner_class(preset).rules().keys()
    of_method = {method: detector_class(method).rules().keys() for method in methods}
    of_any_method = set().union(*of_method.values())
    for name in sorted(parameters.keys() - of_any_method):
        if name not in of_refiner:
            raise unknown("parameter", name, of_any_method | of_refiner)
        if refine is False:
            raise SettingError(f"{name} is a parameter of refinement, which is off")

    shared: dict[str, Any] = {"preset": preset, "device": device, "max_megapixels": max_megapixels}

    def variants(kind: str, name: str, own: Iterable[str] = ()) -> Iterator[Contender]:
        for refined in (False, True) if refine is None else (refine,):
            taken = parameters.keys() & {*own, *(of_refiner if refined else ())}
            settings: dict[str, Any] = {kind: name, **{key: parameters[key] for key in taken}}
            yield Contender(name, Pipeline(refine=refined, threads=1, **settings, **shared))

    chosen = [one for name, own in of_method.items() for one in variants("method", name, own)]
    for path in dict.fromkeys(os.fspath(model) for model in models):
        chosen += variants("model", path)
    return chosen
