"""One-call forms of the pipelines. Loaded models are kept between calls."""

from os import PathLike

import popout
from popout.detectors import Method
from popout.io.photo import MAX_MEGAPIXELS, Source
from popout.networks.hardware import Device
from popout.parameters import Value
from popout.pipeline import Pipeline, Preset, RefinementPipeline
from popout.result import Subject


def detect(
    image: Source,
    method: Method | str | None = None,
    *,
    model: "popout.Model | str | PathLike[str] | None" = None,
    refine: bool | None = None,
    preset: Preset = "default",
    device: Device = "cpu",
    threads: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    **parameters: Value,
) -> Subject:
    """Find the subject of a photo. Loaded models are kept between calls.

    Parameters
    ----------
    image : path, bytes, PIL image or array
        An array is height x width, with RGB or RGBA channels or none. It is not OpenCV's BGR.
    method : str, optional
        How to find the subject: `"fast"`, the default, `"best"`, or a classical method.
        `popout methods` describes them all.
    model : Model or path, optional
        What `learn` returned, or its file. It takes the place of `method`.
    refine : bool, optional
        Whether to refine the map. By default the method or model decides.
    preset : {"default", "paper"}
        `"paper"` gives a paper's own settings, for the method and the refiner. Without a method or
        model, it runs the papers' own system: `"transfer"`, and then refinement.
    device : {"cpu", "cuda"}
        Where networks run.
    threads : int, optional
        What the photo may use. By default every core; pass 1 if you run photos in parallel.
    max_megapixels : float
        A larger photo is refused from its header.
    **parameters
        Parameters of the method or of the refiner, which `popout methods` lists.

    Returns
    -------
    Subject
        The map, from which it makes masks, cut-outs and crops. Check its `found`: a photo
        with no subject is not an error.

    Raises
    ------
    InputError
        The photo cannot be read, or is too large.
    SettingError
        A method, preset or parameter is unknown or out of range.
    ModelError
        The model or the device is missing or damaged.

    Examples
    --------
    >>> import popout
    >>> subject = popout.detect("examples/coffee.jpg")
    >>> subject.found, subject.map.shape, subject.cutout().mode
    (True, (400, 600), 'RGBA')
    """
    pipeline = Pipeline(
        method,
        model=model,
        refine=refine,
        preset=preset,
        device=device,
        threads=threads,
        max_megapixels=max_megapixels,
        **parameters,
    )
    return pipeline(image)


def refine(
    image: Source,
    prior: Source,
    *,
    preset: Preset = "default",
    threads: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    **parameters: Value,
) -> Subject:
    """Improve anyone's saliency map of a photo.

    Parameters
    ----------
    image : path, bytes, PIL image or array
        An array is height x width, with RGB or RGBA channels or none. It is not OpenCV's BGR.
    prior : path, bytes, PIL image or array
        A grey picture, or an array in 0..1, of any size with the photo's aspect.
    preset : {"default", "paper"}
        `"paper"` follows the equations of Wang, Ma and Chen (2015).
    threads : int, optional
        What the photo may use. By default every core.
    max_megapixels : float
        A larger photo or prior is refused from its header.
    **parameters
        Parameters of the refiner, which `popout methods refinement` lists.

    Returns
    -------
    Subject

    Raises
    ------
    InputError
        The photo or the prior cannot be read or is too large, or their aspects differ.
    SettingError
        The preset or a parameter is unknown or out of range.

    Examples
    --------
    >>> import popout
    >>> weak = popout.detect("examples/coffee.jpg", "ft").map
    >>> popout.refine("examples/coffee.jpg", weak).map.shape
    (400, 600)
    """
    pipeline = RefinementPipeline(
        preset=preset, threads=threads, max_megapixels=max_megapixels, **parameters
    )
    return pipeline(image, prior)
