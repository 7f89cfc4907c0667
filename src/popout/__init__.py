"""Find the subject of a photo: a saliency map, mask, cut-out or crop."""

from importlib import import_module
from typing import TYPE_CHECKING

from popout.errors import InputError, ModelError, PopoutError, SettingError

if TYPE_CHECKING:
    from popout.api import detect, refine
    from popout.evaluation import evaluate
    from popout.learning import Model, learn
    from popout.pipeline import Pipeline
    from popout.result import Subject

# Imported on first use, so that `popout --help` does not wait for NumPy and Numba.
_HOMES = {
    "Model": "learning",
    "Pipeline": "pipeline",
    "Subject": "result",
    "detect": "api",
    "evaluate": "evaluation",
    "learn": "learning",
    "refine": "api",
}

__all__ = [
    "InputError",
    "Model",
    "ModelError",
    "Pipeline",
    "PopoutError",
    "SettingError",
    "Subject",
    "detect",
    "evaluate",
    "learn",
    "refine",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'popout' has no attribute {name!r}")
    return getattr(import_module(f"popout.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
