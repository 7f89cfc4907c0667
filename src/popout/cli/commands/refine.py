"""`popout refine`."""

from typing import Annotated

from typer import Argument

from popout.cli import options
from popout.cli.threads import one_blas_thread


@options.with_groups
def command(
    images: Annotated[str, Argument(metavar="IMAGES", help="A photo or a folder of photos.")],
    maps: Annotated[
        str, Argument(metavar="MAPS", help="Its map, or a folder of maps named like the photos.")
    ],
    mask: options.Mask = False,
    overlay: options.Overlay = False,
    *,
    batch: options.Batch,
) -> None:
    """Improve saliency maps that were made elsewhere."""
    one_blas_thread()
    from popout.batch.recipes import MapRecipe
    from popout.cli.batch import run

    run([images, maps], MapRecipe(batch.keep, mask, overlay), batch, finding=None)
