"""`popout crop`."""

from typing import Annotated

from typer import Option

from popout.cli import options
from popout.cli.threads import one_blas_thread
from popout.io.defaults import DEFAULT_QUALITY, MAX_MEGAPIXELS


def command(
    inputs: options.Inputs,
    output: options.Output = None,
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
    keep: options.Keep = "all",
    format: options.Format = None,
    quality: options.Quality = DEFAULT_QUALITY,
    method: options.Method = None,
    model: options.Model = None,
    refine: options.Refine = None,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    device: options.Device = "cpu",
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Crop each photo around its subject. Without -o, print the boxes."""
    one_blas_thread()
    from popout.batch.analysis import Analysis
    from popout.batch.recipes import CropRecipe
    from popout.cli.batch import Batch
    from popout.parameters import parsed_settings

    recipe = CropRecipe(keep, tuple(aspects or ()), size, tight, margin, favour_top)
    parameters = parsed_settings(settings)
    analysis = Analysis(method, model, refine, preset, device, max_megapixels, parameters)
    Batch(output, format, quality, jobs, force, as_json).run(inputs, analysis, recipe)
