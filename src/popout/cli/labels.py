"""The options of `learn`, `eval` and `compare` that say how masks are read."""

from typing import Annotated, Literal

from typer import Option

Classes = Annotated[
    list[str] | None,
    Option(
        "--class",
        metavar="NAME|NUMBER",
        help="The label that is the subject: its number, its colour as R,G,B, or a word in the "
        "names of the masks' files. Repeatable. By default every label but 0.",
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
