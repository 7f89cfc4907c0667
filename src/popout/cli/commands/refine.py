"""`popout refine`."""

from typing import Annotated

from typer import Argument

from popout.cli import options
from popout.cli.threads import one_blas_thread
from popout.io.defaults import DEFAULT_QUALITY, MAX_MEGAPIXELS


def command(
    images: Annotated[str, Argument(metavar="IMAGES", help="A photo or a folder of photos.")],
    maps: Annotated[
        str, Argument(metavar="MAPS", help="Its map, or a folder of maps named like the photos.")
    ],
    output: options.Output = None,
    mask: options.Mask = False,
    overlay: options.Overlay = False,
    keep: options.Keep = "all",
    format: options.Format = None,
    quality: options.Quality = DEFAULT_QUALITY,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    max_megapixels: options.MaxMegapixels = MAX_MEGAPIXELS,
    jobs: options.Jobs = None,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Improve saliency maps that were made elsewhere."""
    one_blas_thread()
    from popout.batch.analysis import Analysis
    from popout.batch.recipes import MapRecipe
    from popout.cli.batch import Batch
    from popout.parameters import parsed_settings

    output = options.required_output(output, [images, maps], as_json)
    recipe = MapRecipe(keep, mask, overlay)
    parameters = parsed_settings(settings)
    analysis = Analysis(
        preset=preset, max_megapixels=max_megapixels, parameters=parameters, of_priors=True
    )
    Batch(output, format, quality, jobs, force, as_json).run([images, maps], analysis, recipe)
