"""Options that several commands share, as annotations for their parameters."""

from pathlib import Path
from typing import Annotated

from typer import Option

from popout.errors import SettingError

Method = Annotated[
    str | None,
    Option("--method", "-m", metavar="NAME", help="How to find the subject; see `popout methods`."),
]
Model = Annotated[
    Path | None,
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

# Arguments of the pipelines that are no parameters: `--set` must not reach them.
_OPTIONS = {"device", "max_megapixels", "method", "model", "preset", "refine"}


def parsed_settings(settings: list[str] | None) -> dict[str, str]:
    """The values of `--set` by name."""
    parsed = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not (name and equals):
            raise SettingError(f"--set takes KEY=VALUE, not {setting!r}")
        if name in _OPTIONS:
            raise SettingError(f"{name} is not a parameter: use --{name.replace('_', '-')}")
        if name in ("threads", "self"):
            raise SettingError(f"{name} is not a parameter; `popout methods` lists them")
        parsed[name] = value.strip()
    return parsed
