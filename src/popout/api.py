"""One-call forms of the pipelines. Loaded models are kept between calls."""

from collections.abc import Iterable, Iterator
from os import PathLike

import popout
from popout.detectors import Method
from popout.errors import SettingError
from popout.io.labels import Classes, MaskOrientation, Reading
from popout.io.pairing import by_position
from popout.io.photo import MAX_MEGAPIXELS, Source
from popout.networks.hardware import Device, Hardware
from popout.parameters import Value
from popout.pipeline import Pipeline, Preset, RefinementPipeline, masked
from popout.pointing.coordinates import Place, Points, parsed_box, parsed_points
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


def from_mask(
    image: Source,
    mask: Source,
    *,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    threads: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
) -> Subject:
    """The subject that a mask marks, for cut-outs and crops. The mask is taken as true.

    Parameters
    ----------
    image : path, bytes, PIL image or array
        An array is height x width, with RGB or RGBA channels or none. It is not OpenCV's BGR.
    mask : path, bytes, PIL image or array
        Of any size with the photo's aspect, in any form that `learn` reads. A soft matte becomes
        the alpha as it is. A hard edge moves by up to two pixels, to the photo's own.
    classes : int, str or several of them
        The labels that are the subject: numbers, or colours as `"128,0,0"`. By default all but 0.
    mask_orientation : {"upright", "stored"}, optional
        Whether the mask was drawn after or before EXIF turned the photo. Needed only where the
        sizes do not show it.
    threads : int, optional
        What the photo may use. By default every core.
    max_megapixels : float
        A larger photo or mask is refused from its header.

    Returns
    -------
    Subject

    Raises
    ------
    InputError
        The photo or the mask cannot be read, is too large or is ambiguous, or their aspects differ.
    SettingError
        A class or the orientation cannot be understood.

    Examples
    --------
    >>> import numpy as np
    >>> import popout
    >>> mask = np.zeros((400, 600), bool)
    >>> mask[20:300, 170:410] = True
    >>> popout.from_mask("examples/coffee.jpg", mask).objects[0].box
    Box(left=170, top=20, right=410, bottom=300)
    """
    (labels,) = by_position([mask], Reading.of(classes, mask_orientation))
    return masked(image, labels, Hardware.claimed(threads=threads), max_megapixels)


def track(
    frames: str | PathLike[str] | bytes | Iterable[Source],
    method: Method | str | None = None,
    *,
    at: Points | None = None,
    box: Place | None = None,
    mask: Source | None = None,
    model: "popout.Model | str | PathLike[str] | None" = None,
    refine: bool | None = None,
    preset: Preset = "default",
    device: Device = "cpu",
    threads: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    **parameters: Value,
) -> Iterator[Subject]:
    """Find the subject of each frame of a clip, steadily from one frame to the next.

    It reads four frames ahead of the one that it gives, and memory does not grow with their
    number. At a cut between shots it starts afresh, with whatever the method finds there.

    Parameters
    ----------
    frames : path, bytes or iterable
        The file of an animation or a video, or its frames in order, each as `detect` takes a
        photo. Arrays are RGB or RGBA, not OpenCV's BGR. A video needs the extra `video`.
    method, model, refine, preset, device, threads, max_megapixels
        As for `detect`.
    at, box : optional
        What to follow, in the first frame, as `Subject.select` takes them.
    mask : path, bytes, PIL image or array, optional
        What to follow, in the first frame, as `from_mask` takes it.
    **parameters
        As for `detect`.

    Returns
    -------
    iterator of Subject
        One for each frame. Ask for mattes and cut-outs in order: each steadies the next.

    Raises
    ------
    InputError
        The clip, a frame or the mask cannot be read or is too large, or a point lies outside.
    SettingError
        A setting is unknown or out of range, or a mask is given with points or a box.
    ModelError
        A model or the device is missing or damaged.

    Examples
    --------
    >>> import numpy as np
    >>> from PIL import Image
    >>> import popout
    >>> photo = np.asarray(Image.open("examples/coffee.jpg"))
    >>> pan = (photo[:, left : left + 560] for left in range(0, 40, 10))
    >>> [subject.found for subject in popout.track(pan)]
    [True, True, True, True]
    """
    # Imported here, since a photo need not wait for it.
    from popout.tracking.frames import frames_of
    from popout.tracking.tracker import tracked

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
    pointed = at is not None or box is not None
    if pointed and mask is not None:
        raise SettingError("choose what to follow by a mask, or by points and a box, not both")

    # What is malformed is told now, and not at the first frame.
    points: Points = () if at is None else [*at] if isinstance(at, Iterator) else at
    parsed_points(points)
    if box is not None:
        parsed_box(box)

    def choose(first: Subject) -> Subject:
        if mask is None:
            return first.select(points, box) if pointed else first
        picture = first.photo.pixels().image()
        return from_mask(picture, mask, threads=threads, max_megapixels=max_megapixels)

    return (each.subject for each in tracked(frames_of(frames, max_megapixels), pipeline, choose))
