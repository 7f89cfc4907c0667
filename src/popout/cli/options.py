"""Options that several commands share, as annotations for their parameters."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT", help="Photos, folders of photos, or - for standard input."),
]
Output = Annotated[
    str | None,
    Option("--output", "-o", metavar="OUT", help="A file, a folder, or - for standard output."),
]
Format = Annotated[
    str | None,
    Option("--format", metavar="png|webp|avif|jpeg", help="By default OUT's extension, or PNG."),
]
Quality = Annotated[
    int, Option("--quality", min=1, max=100, metavar="N", help="Of WebP, AVIF and JPEG.")
]
Keep = Annotated[
    str, Option("--keep", metavar="largest|all|N", help="Which of the subject's objects to keep.")
]
Force = Annotated[bool, Option("--force", help="Redo the work that is finished already.")]
MaxMegapixels = Annotated[
    float, Option("--max-megapixels", min=0, metavar="N", help="Refuse larger photos.")
]
Mask = Annotated[bool, Option("--mask", help="Write a mask of 0 and 255 instead of the map.")]
Overlay = Annotated[bool, Option("--overlay", help="Draw the map on the photo.")]


def required_output(output: str | None, inputs: list[str], as_json: bool) -> str | None:
    """What comes through a pipe goes on through one. With --json no picture need be written."""
    if output is None and not as_json:
        if "-" not in inputs:
            raise SettingError("say where to write with -o, or ask for --json")
        return "-"
    return output
