"""`popout crop`."""

from typing import Annotated

from typer import Option

from popout.cli import options
from popout.cli.threads import one_blas_thread


@options.with_groups
def command(
    inputs: options.Inputs,
    aspects: Annotated[
        list[str] | None,
        Option("--aspect", "-a", metavar="W:H", help="The crop's shape, such as 9:16. Repeatable."),
    ] = None,
    size: Annotated[
        str | None,
        Option("--size", metavar="WxH", help="Resize to fit this. Alone, it is also the aspect."),
    ] = None,
    tight: Annotated[
        bool, Option("--tight", help="Frame the subject instead of taking the largest window.")
    ] = False,
    margin: Annotated[
        str | None,
        Option(
            "--margin",
            metavar="PIXELS|N%",
            help="Crop tight, with this much around the subject. By default 5%.",
        ),
    ] = None,
    favour_top: Annotated[
        bool,
        Option(
            "--favour-top/--no-favour-top",
            help="Keep the head of a subject that is too tall, rather than most of its area.",
        ),
    ] = True,
    *,
    batch: options.Batch,
    finding: options.Finding,
) -> None:
    """Crop each photo around its subject. Without -o, print the boxes."""
    one_blas_thread()
    from popout.batch.recipes import CropRecipe
    from popout.cli.batch import run

    recipe = CropRecipe(batch.keep, tuple(aspects or ()), size, tight, margin, favour_top)
    run(inputs, recipe, batch, finding)
