"""`popout cutout`."""

from typing import Annotated

from typer import Option

from popout.cli import options
from popout.cli.threads import one_blas_thread
from popout.io.defaults import DEFAULT_QUALITY, MAX_MEGAPIXELS


def command(
    inputs: options.Inputs,
    output: options.Output = None,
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
    """Cut the subject out of each photo."""
    one_blas_thread()
    from popout.batch.analysis import Analysis
    from popout.batch.recipes import CutoutRecipe
    from popout.cli.batch import Batch
    from popout.parameters import parsed_settings

    output = options.required_output(output, inputs, as_json)
    recipe = CutoutRecipe(keep, background, trim, margin)
    parameters = parsed_settings(settings)
    analysis = Analysis(method, model, refine, preset, device, max_megapixels, parameters)
    Batch(output, format, quality, jobs, force, as_json).run(inputs, analysis, recipe)
