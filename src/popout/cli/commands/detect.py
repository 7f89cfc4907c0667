"""`popout detect`."""

from popout.cli import options
from popout.cli.threads import one_blas_thread


@options.with_groups
def command(
    inputs: options.Inputs,
    mask: options.Mask = False,
    overlay: options.Overlay = False,
    *,
    batch: options.Batch,
    finding: options.Finding,
) -> None:
    """Write the saliency map or the mask of each photo."""
    one_blas_thread()
    from popout.batch.recipes import MapRecipe
    from popout.cli.batch import run

    run(inputs, MapRecipe(batch.keep, mask, overlay), batch, finding)
