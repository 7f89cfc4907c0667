"""The settings of a pipeline as a value that can be compared, and sent to another machine."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from popout.errors import ModelError
from popout.io.folders import stamp
from popout.io.photo import MAX_MEGAPIXELS
from popout.io.urls import Place, Url
from popout.once import once
from popout.pipeline import Pipeline, RefinementPipeline
from popout.result import Subject

if TYPE_CHECKING:
    from popout.learning.model import Model


@dataclass(frozen=True)
class Analysis:
    """The arguments of `Pipeline`, or with `of_priors` those of `RefinementPipeline`."""

    method: str | None = None
    model: Place | None = None
    refine: bool | None = None
    preset: str = "default"
    device: str = "cpu"
    max_megapixels: float = MAX_MEGAPIXELS
    parameters: tuple[tuple[str, str], ...] = ()
    of_priors: bool = False

    def pipeline(self, threads: int) -> Callable[..., Subject]:
        """Loaded once in each process, and again if the model's file changes."""
        return _pipeline(self, threads, self.model and stamp(self.model))


@once
def _pipeline(analysis: Analysis, threads: int, model_stamp: object) -> Callable[..., Subject]:
    shared: dict[str, Any] = {
        "preset": analysis.preset,
        "max_megapixels": analysis.max_megapixels,
        **dict(analysis.parameters),
    }
    if analysis.of_priors:
        return RefinementPipeline(**shared)
    return Pipeline(
        analysis.method,
        model=_downloaded(analysis.model) if isinstance(analysis.model, Url) else analysis.model,
        refine=analysis.refine,
        device=analysis.device,
        threads=threads,
        **shared,
    )


def _downloaded(url: Url) -> "Model":
    from popout.learning.model import Model

    with TemporaryDirectory() as folder:
        copy = Path(folder, "model")
        copy.write_bytes(url.read_bytes())
        try:
            return Model.load(copy)
        except ModelError as error:
            raise ModelError(str(error).replace(str(copy), str(url))) from error
