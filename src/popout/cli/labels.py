"""The options of `learn`, `eval` and `compare` that say how masks are read."""

from typing import Annotated, Literal

from typer import Option

Classes = Annotated[
    list[str] | None,
    Option(
        "--class",
        metavar="NAME|NUMBER",
        help="The class that is the subject: its name, its number, or its colour as R,G,B. "
        "Repeatable. By default everything but the background.",
    ),
]
MaskOrientation = Annotated[
    Literal["upright", "stored"] | None,
    Option(
        "--mask-orientation",
        help="Whether masks were drawn after or before EXIF turned their photos. Needed only "
        "where the sizes do not show it.",
    ),
]
