"""From the settings of a comparison to its pipelines."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from popout.detectors import default_choice, detector_class
from popout.io.defaults import MAX_MEGAPIXELS
from popout.networks.hardware import Device
from popout.parameters import Value
from popout.pipeline import Pipeline, Preset, route


@dataclass(frozen=True)
class Contender:
    """A method or a model with its settings: one row of a comparison."""

    name: str
    pipeline: Pipeline


def contenders(
    methods: Sequence[str] = (),
    models: Sequence[str | os.PathLike[str]] = (),
    *,
    refine: bool | None = None,
    preset: Preset = "default",
    device: Device = "cpu",
    max_megapixels: float = MAX_MEGAPIXELS,
    parameters: Mapping[str, Value] | None = None,
) -> list[Contender]:
    """The pipelines of a comparison: each method and model, without and with refinement.

    Parameters
    ----------
    methods : sequence of str
        Names from `popout methods`. Without any method or model, the preset's default method.
    models : sequence of paths
        Files made by `popout learn`.
    refine : bool, optional
        Only with refinement, or only without.
    preset : {"default", "paper"}
    device : {"cpu", "cuda"}
    max_megapixels : float
        These three are as in `popout.Pipeline`.
    parameters : mapping, optional
        Each goes to every method that has it, and to the refiner.

    Returns
    -------
    list of Contender
        Each has a `name` and a `pipeline`.

    Raises
    ------
    SettingError
        If a method, preset or parameter is unknown or out of range.
    ModelError
        If a model or the device is not to be had.

    Examples
    --------
    >>> [(one.name, one.pipeline.refiner is not None) for one in contenders(["ft"])]
    [('ft', False), ('ft', True)]
    """
    methods = list(dict.fromkeys(methods if methods or models else [default_choice(preset)[0]]))
    of_methods, of_refiner = route(
        parameters or {}, [*map(detector_class, methods)], preset, refines=refine is not False
    )
    shared: dict[str, Any] = {"preset": preset, "device": device, "max_megapixels": max_megapixels}

    def variants(kind: str, name: str, own: Mapping[str, Value]) -> Iterator[Contender]:
        for refined in (False, True) if refine is None else (refine,):
            settings: dict[str, Any] = {kind: name, **own, **(of_refiner if refined else {})}
            yield Contender(name, Pipeline(refine=refined, threads=1, **settings, **shared))

    chosen: list[Contender] = []
    for name, own in zip(methods, of_methods, strict=True):
        chosen += variants("method", name, own)
    for path in dict.fromkeys(os.fspath(model) for model in models):
        chosen += variants("model", path, {})
    return chosen
