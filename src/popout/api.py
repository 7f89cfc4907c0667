"""One-call forms of the pipelines. Loaded models are kept between calls."""

from typing import TYPE_CHECKING

from popout.io.photo import MAX_MEGAPIXELS, Source
from popout.parameters import Value
from popout.pipeline import Pipeline, RefinementPipeline
from popout.result import Subject

if TYPE_CHECKING:
    from popout.learning.model import ModelSource


def detect(
    image: Source,
    method: str | None = None,
    *,
    model: "ModelSource | None" = None,
    refine: bool | None = None,
    preset: str = "default",
    device: str = "cpu",
    threads: int | None = None,
    max_megapixels: float = MAX_MEGAPIXELS,
    **parameters: Value,
) -> Subject:
    """Find the subject of a photo: a path, encoded bytes, a PIL image or an RGB array.

    The other arguments are those of `Pipeline`.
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
    preset: str = "default",
    max_megapixels: float = MAX_MEGAPIXELS,
    **parameters: Value,
) -> Subject:
    """Improve anyone's saliency map of a photo. `prior` is a grey picture or an array in 0..1."""
    pipeline = RefinementPipeline(preset=preset, max_megapixels=max_megapixels, **parameters)
    return pipeline(image, prior)
