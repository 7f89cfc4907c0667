"""Options that several commands share, as annotations for their parameters."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

from typer import Argument, Option

from popout.io.defaults import DEFAULT_QUALITY, MAX_MEGAPIXELS

Method = Annotated[
    str | None,
    Option("--method", "-m", metavar="NAME", help="How to find the subject; see `popout methods`."),
]
Model = Annotated[
    str | None,
    Option("--model", metavar="FILE", help="A model made by `popout learn`, instead of a method."),
]
Refine = Annotated[
    bool | None,
    Option("--refine/--no-refine", help="Refine the map. By default the method decides."),
]
Preset = Annotated[
    str,
    Option("--preset", metavar="NAME", help="`paper` gives a paper's own settings."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="A parameter of the method or refiner. Repeatable."),
]
Device = Annotated[str, Option("--device", metavar="cpu|cuda", help="Where networks run.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Cores to use. By default all."),
]
Json = Annotated[bool, Option("--json", help="Print the results as JSON.")]
Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT", help="Photos or folders, as paths or URLs, or - for standard input."),
]
Output = Annotated[
    str | None,
    Option(
        "--output", "-o", metavar="OUT", help="A file or folder, its URL, or - for standard output."
    ),
]
Format = Annotated[
    str | None,
    Option("--format", metavar="png|webp|avif|jpeg", help="By default OUT's extension, or PNG."),
]
Quality = Annotated[
    int, Option("--quality", min=1, max=100, metavar="N", help="Of WebP, AVIF and JPEG.")
]
Keep = Annotated[
    str,
    Option(
        "--keep",
        metavar="largest|all|N",
        help="Keep all of the subject's objects, only the largest, or the N largest.",
    ),
]
Force = Annotated[
    bool,
    Option("--force", help="Redo finished work, and replace whatever is in an output's place."),
]
MaxMegapixels = Annotated[
    float, Option("--max-megapixels", min=0, metavar="N", help="Refuse larger photos.")
]
Mask = Annotated[bool, Option("--mask", help="Write a mask of 0 and 255 instead of the map.")]
Overlay = Annotated[bool, Option("--overlay", help="Draw the map on the photo.")]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster: tcp://HOST:8786."),
]


@dataclass(frozen=True)
class Finding:
    """The options that say how the subject is found."""

    method: Method = None
    model: Model = None
    refine: Refine = None
    device: Device = "cpu"


@dataclass(frozen=True)
class Batch:
    """The options of every command that takes photos."""

    output: Output = None
    keep: Keep = "all"
    format: Format = None
    quality: Quality = DEFAULT_QUALITY
    preset: Preset = "default"
    settings: Settings = None
    max_megapixels: MaxMegapixels = MAX_MEGAPIXELS
    jobs: Jobs = None
    scheduler: Scheduler = None
    force: Force = False
    as_json: Json = False


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each parameter that is a dataclass, in that parameter's place."""
    own = signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    spread = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name, each in own.items()
        for parameter in (signature(groups[name]).parameters.values() if name in groups else [each])
    ]

    def gathered(**values: object) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    gathered.__doc__ = command.__doc__
    gathered.__signature__ = Signature(spread)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return gathered
