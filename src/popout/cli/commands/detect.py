"""`popout detect`."""

from popout.cli import options
from popout.cli.threads import one_blas_thread
from popout.io.defaults import DEFAULT_QUALITY, MAX_MEGAPIXELS


def command(
    inputs: options.Inputs,
    output: options.Output = None,
    mask: options.Mask = False,
    overlay: options.Overlay = False,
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
    """Write the saliency map or the mask of each photo."""
    one_blas_thread()
    from popout.batch.analysis import Analysis
    from popout.batch.recipes import MapRecipe
    from popout.cli.batch import Batch
    from popout.parameters import parsed_settings

    output = options.required_output(output, inputs, as_json)
    recipe = MapRecipe(keep, mask, overlay)
    parameters = parsed_settings(settings)
    analysis = Analysis(method, model, refine, preset, device, max_megapixels, parameters)
    Batch(output, format, quality, jobs, force, as_json).run(inputs, analysis, recipe)
