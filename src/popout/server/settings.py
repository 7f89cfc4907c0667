"""What is settled at start-up, and so is beyond the reach of a request."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from popout.detectors import DEFAULT_METHOD, default_choice, detector_class, method_names
from popout.errors import SettingError
from popout.parameters import unknown
from popout.server import defaults
from popout.storage.local import LocalPath
from popout.tasks.pipeline_config import PipelineConfig, parsed_settings


@dataclass(frozen=True)
class Settings:
    """The options of `popout serve`."""

    method: str | None = None
    model_files: tuple[Path, ...] = ()
    device: str = "cpu"
    jobs: int = 1
    queue: int = defaults.QUEUE
    max_megabytes: float = defaults.MAX_MEGABYTES
    max_megapixels: float = defaults.MAX_MEGAPIXELS
    host_names: tuple[str, ...] = ()
    host: str = defaults.HOST
    cache_megabytes: float = defaults.CACHE_MEGABYTES

    def __post_init__(self) -> None:
        for limit in ("max_megabytes", "max_megapixels", "cache_megabytes"):
            if not vars(self)[limit] > 0:
                raise SettingError(f"--{limit.replace('_', '-')} must be above 0")
        taken = method_names()
        for path in self.model_files:
            if path.stem in taken:
                raise SettingError(f"{path}: a method or another model is named {path.stem!r}")
            taken.append(path.stem)

    @property
    def models(self) -> dict[str, Path]:
        return {path.stem: path for path in self.model_files}

    @property
    def default(self) -> str:
        """The name of the method or model for a request that names neither."""
        return self.method or next(iter(self.models), DEFAULT_METHOD)

    def completed(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        """A request's options with the server's own. None that the request gave names a file."""
        method, model = requested.get("method"), requested.get("model")
        refine = requested.get("refine")
        if method is None and model is None:
            if self.default in self.models:
                model = self.default
            elif not (method := self.method):
                method, refine = default_choice(requested.get("preset", "default"), refine)
        if model is not None and model not in self.models:
            raise unknown("model", model, self.models)
        if method is not None:
            _refuse_free_text(method, dict(parsed_settings(requested.get("set"))))
        file = None if model is None else LocalPath(self.models[model])
        options = PipelineConfig.options().values()
        own = {
            each.name: vars(self).get(each.name) for each in options if not each.rule.per_request
        }
        return {**requested, **own, "method": method, "model": file, "refine": refine}

    def pipeline(self, *, method: str | None = None, model: str | None = None) -> PipelineConfig:
        return PipelineConfig.of(self.completed({"method": method, "model": model}))


def _refuse_free_text(method: str, parameters: dict[str, str]) -> None:
    """A parameter that takes any text is a path."""
    detector = detector_class(method)
    for name, rule in detector.rules().items():
        if name in parameters and isinstance(getattr(detector, name), str) and not rule.choices:
            raise SettingError(f"{name} names a path, which a request cannot set")
