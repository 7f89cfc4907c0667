"""The arguments of a pipeline, as a value that can be compared, and sent to another machine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from popout.errors import ModelError, SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.locked_cache import locked_cache
from popout.parameters import parameter
from popout.storage.location import Location
from popout.tasks.options import Options

if TYPE_CHECKING:
    from popout.learning.model import Model
    from popout.networks.hardware import Hardware
    from popout.result import Subject


@dataclass(frozen=True, kw_only=True)
class RefinementConfig(Options):
    """Each field but `settings` is handed to `RefinementPipeline` under its own name."""

    preset: str = parameter("default", "`paper` gives a paper's own settings.", metavar="NAME")
    settings: tuple[str, ...] = parameter(
        (),
        "A parameter of the method or refiner, as KEY=VALUE.",
        name="set",
        metavar="KEY=VALUE",
    )
    max_megapixels: float = parameter(
        MAX_MEGAPIXELS, "Refuse larger photos, maps and masks.", low=0, per_request=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        spelt_alike = tuple(map("=".join, parsed_settings(self.settings)))
        object.__setattr__(self, "settings", spelt_alike)

    def load(self, threads: int) -> "Callable[..., Subject]":
        """Once in each process, and again if a file that it names changes."""
        return _loaded(self, threads, tuple(file.stamp() for file in self.files()))

    def hardware(self, threads: int) -> "Hardware":
        """That of the pipeline which `load` gives."""
        from popout.networks.hardware import Hardware

        return Hardware.claimed(self._arguments().get("device", "cpu"), threads)

    def _arguments(self) -> dict[str, Any]:
        named = {name: value for name, value in vars(self).items() if name != "settings"}
        return named | dict(parsed_settings(self.settings))

    def _built(self, threads: int) -> "Callable[..., Subject]":
        from popout.pipeline import RefinementPipeline

        return RefinementPipeline(**self._arguments(), threads=threads)


@dataclass(frozen=True, kw_only=True)
class PipelineConfig(RefinementConfig):
    """Each field but `settings` is handed to `Pipeline` under its own name."""

    method: str | None = parameter(
        None,
        "How to find the subject; see `popout methods`. "
        "By default `fast`, or with the preset `paper`, `transfer` and then refinement.",
        short="m",
        metavar="NAME",
    )
    model: Location | None = parameter(
        None,
        "A model made by `popout learn`, instead of a method: its file, or on a server its name.",
        metavar="FILE",
    )
    refine: bool | None = parameter(None, "Refine the map. By default the method decides.")
    device: str = parameter("cpu", "Where networks run.", metavar="cpu|cuda", per_request=False)

    def _built(self, threads: int) -> "Callable[..., Subject]":
        from popout.pipeline import Pipeline

        arguments = self._arguments()
        if self.model is not None and not isinstance(self.model, Path):
            arguments["model"] = _downloaded(self.model)
        return Pipeline(**arguments, threads=threads)


@locked_cache
def _loaded(config: RefinementConfig, threads: int, stamps: object) -> "Callable[..., Subject]":
    return config._built(threads)


def _downloaded(file: Location) -> "Model":
    from tempfile import TemporaryDirectory

    from popout.learning.model import Model

    with TemporaryDirectory() as folder:
        copy = Path(folder, "model")
        copy.write_bytes(file.read_bytes())
        try:
            return Model.load(copy)
        except ModelError as error:
            raise ModelError(str(error).replace(str(copy), str(file))) from error


def parsed_settings(settings: Iterable[str] | None) -> tuple[tuple[str, str], ...]:
    """The names and values of `--set`, in a fixed order so that equal settings compare equal."""
    parsed = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not (name and equals):
            raise SettingError(f"--set takes KEY=VALUE, not {setting!r}")
        if name in PipelineConfig.options():
            raise SettingError(f"{name} is not a parameter: use --{name.replace('_', '-')}")
        if name in ("threads", "self"):
            raise SettingError(f"{name} is not a parameter; `popout methods` lists them")
        parsed[name] = value.strip()
    return tuple(sorted(parsed.items()))
