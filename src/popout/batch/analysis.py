"""The settings of a pipeline as a value that can be compared, and sent to another machine."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from popout.errors import ModelError
from popout.io.photo import MAX_MEGAPIXELS
from popout.locked_cache import locked_cache
from popout.pipeline import Pipeline, RefinementPipeline
from popout.result import Subject
from popout.storage.location import Location

if TYPE_CHECKING:
    from popout.learning.model import Model


@dataclass(frozen=True)
class Analysis:
    """The arguments of `Pipeline`, or with `of_priors` those of `RefinementPipeline`."""

    method: str | None = None
    model: Location | None = None
    refine: bool | None = None
    preset: str = "default"
    device: str = "cpu"
    max_megapixels: float = MAX_MEGAPIXELS
    parameters: tuple[tuple[str, str], ...] = ()
    of_priors: bool = False

    def pipeline(self, threads: int) -> Callable[..., Subject]:
        """Loaded once in each process, and again if the model's file changes."""
        return _pipeline(self, threads, self.model and self.model.stamp())


@locked_cache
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
        model=None if analysis.model is None else _loaded(analysis.model),
        refine=analysis.refine,
        device=analysis.device,
        threads=threads,
        **shared,
    )


def _loaded(file: Location) -> "Model":
    from popout.learning.model import Model

    if isinstance(file, Path):
        return Model.load(file)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "model")
        copy.write_bytes(file.read_bytes())
        try:
            return Model.load(copy)
        except ModelError as error:
            raise ModelError(str(error).replace(str(copy), str(file))) from error
