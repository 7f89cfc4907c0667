"""Find the subject of a photo: a saliency map, mask, cut-out or crop.

Start with `detect`, which returns a `Subject`. `refine` improves a map made elsewhere, `learn`
makes a `Model` of your own kind of subject, and `evaluate` scores maps. Arrays are RGB, not
OpenCV's BGR. The examples in these docstrings read the photos in the repository's `examples`.

Examples
--------
>>> import popout
>>> subject = popout.detect("examples/astronaut.jpg")
>>> subject.cutout().mode, subject.crop("9:16").size
('RGBA', (288, 512))
"""

from importlib import import_module
from typing import TYPE_CHECKING

from popout.errors import InputError, ModelError, PopoutError, SettingError, TooLargeError

if TYPE_CHECKING:
    from popout.api import detect, from_mask, refine, track
    from popout.evaluation import Evaluation, evaluate
    from popout.learning import LabelSummary, Model, learn
    from popout.outputs.framing import Loss
    from popout.outputs.geometry import Box
    from popout.outputs.objects import Object
    from popout.pipeline import Pipeline
    from popout.result import Subject

    __version__: str

# Imported on first use, so that `popout --help` does not wait for NumPy and Numba.
_HOMES = {
    "Box": "outputs.geometry",
    "Evaluation": "evaluation",
    "LabelSummary": "learning",
    "Loss": "outputs.framing",
    "Model": "learning",
    "Object": "outputs.objects",
    "Pipeline": "pipeline",
    "Subject": "result",
    "detect": "api",
    "evaluate": "evaluation",
    "from_mask": "api",
    "learn": "learning",
    "refine": "api",
    "track": "api",
}

__all__ = [
    "Box",
    "Evaluation",
    "InputError",
    "LabelSummary",
    "Loss",
    "Model",
    "ModelError",
    "Object",
    "Pipeline",
    "PopoutError",
    "SettingError",
    "Subject",
    "TooLargeError",
    "detect",
    "evaluate",
    "from_mask",
    "learn",
    "refine",
    "track",
]


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version("popout")
    if name not in _HOMES:
        raise AttributeError(f"module 'popout' has no attribute {name!r}")
    return getattr(import_module(f"popout.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
