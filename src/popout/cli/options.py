"""Typer's options, made from declared fields, and those that several commands share."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import Parameter
from keyword import iskeyword
from typing import Annotated, Any, Literal

import typer

from popout.parameters import parameter
from popout.storage.location import parse_location
from popout.tasks.base import Task
from popout.tasks.options import Option, Options


@dataclass(frozen=True, kw_only=True)
class BatchOptions(Options):
    """Where and how a task runs. Unlike the task's own options, these change no picture."""

    output: str | None = parameter(
        None, "A file or folder, its URL, or - for standard output.", short="o", metavar="OUT"
    )
    jobs: int | None = parameter(None, "Cores to use. By default all.", short="j", low=1)
    scheduler: str | None = parameter(
        None, "Run on this Dask cluster: tcp://HOST:8786.", metavar="ADDRESS"
    )
    videos: bool = parameter(
        False, "Take the videos in a folder too. A video that is named is always taken."
    )
    force: bool = parameter(
        False, "Redo finished work, and replace whatever is in an output's place."
    )
    as_json: bool = parameter(False, "Print the results as JSON.", name="json")
    coco: str | None = parameter(
        None, "Write the objects of all photos to this COCO file, as run lengths.", metavar="FILE"
    )


def _typer_option(option: Option) -> Any:  # noqa: ANN401
    rule, word = option.rule, option.name.replace("_", "-")
    flags = [f"--{word}", *([f"-{rule.short}"] if rule.short else [])]
    if bool in option.types and option.default is not False:
        flags[0] += f"/--no-{word}"
    is_number = option.types in ((int,), (float,))
    return typer.Option(
        *flags,
        help=option.help,
        metavar=rule.metavar or "|".join(rule.choices) or ("N" if is_number else None),
        min=rule.low if math.isfinite(rule.low) else None,
        max=rule.high if math.isfinite(rule.high) else None,
    )


def as_parameter(option: Option) -> Parameter:
    """What a function must take for Typer to offer the option."""
    kind, default = option.annotation, option.default
    if option.repeats:
        kind, default = list[str] | None, None
    elif option.names_a_file:
        kind = str | None
    annotation = Annotated[kind, _typer_option(option)]  # type: ignore[valid-type]
    name = _identifier(option.name)
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _identifier(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def parsed(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """The values of these options, with each text that names a file made a location."""
    values = {name: given[_identifier(name)] for name in options}
    for name, option in options.items():
        if option.names_a_file and values[name] is not None:
            values[name] = (option.rule.parse or parse_location)(values[name])
    return values


_DECLARED = Task.options() | BatchOptions.options()
Preset = Annotated[str, _typer_option(_DECLARED["preset"])]
Settings = Annotated[list[str] | None, _typer_option(_DECLARED["set"])]
Device = Annotated[str, _typer_option(_DECLARED["device"])]
MaxMegapixels = Annotated[float, _typer_option(_DECLARED["max_megapixels"])]
Jobs = Annotated[int | None, _typer_option(_DECLARED["jobs"])]
Classes = Annotated[list[str] | None, _typer_option(_DECLARED["class"])]
MaskOrientation = Annotated[
    Literal["upright", "stored"] | None, _typer_option(_DECLARED["mask_orientation"])
]
Json = Annotated[bool, _typer_option(_DECLARED["json"])]
