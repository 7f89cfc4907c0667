"""`popout cutout`."""

from typing import Annotated

from typer import Option

from popout.cli import options
from popout.cli.threads import one_blas_thread


@options.with_groups
def command(
    inputs: options.Inputs,
    background: Annotated[
        str,
        Option(
            "--background",
            "-b",
            metavar="COLOUR|blur|IMAGE",
            help="What goes behind the subject, such as white or '#20a040'.",
        ),
    ] = "transparent",
    trim: Annotated[bool, Option("--trim", help="Crop the result to the subject.")] = False,
    margin: Annotated[
        str | None,
        Option(
            "--margin", metavar="PIXELS|N%", help="Trim, and leave this much around the subject."
        ),
    ] = None,
    *,
    batch: options.Batch,
    finding: options.Finding,
) -> None:
    """Cut the subject out of each photo."""
    one_blas_thread()
    from popout.batch.backgrounds import parsed_background
    from popout.batch.recipes import CutoutRecipe
    from popout.cli.batch import run

    run(
        inputs,
        CutoutRecipe(batch.keep, parsed_background(background), trim, margin),
        batch,
        finding,
    )
