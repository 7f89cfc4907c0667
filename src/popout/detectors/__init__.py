"""The methods that make a prior. Each public module here holds one, named like the module."""

import pkgutil
from importlib import import_module
from typing import Literal

from popout.detectors.base import Detector
from popout.parameters import unknown

# For editors to offer. Any other module here is a method too.
Method = Literal[
    "fast", "best", "transfer", "slsm", "bcsm", "ac", "ca", "center", "ft", "gb", "gc", "gs", "hc",
    "hdct", "it", "lc", "lr", "rbd", "rc", "sf", "sr",
]  # fmt: skip
DEFAULT_METHOD = "fast"
# Listed once: it takes as long as the fastest methods do.
_MODULES = {module.name for module in pkgutil.iter_modules(__path__)}


def method_names() -> list[str]:
    return sorted(_MODULES - {"base"})


def default_choice(preset: str, refine: bool | None = None) -> tuple[str, bool | None]:
    """The method for a user who names none, and `refine` with the preset's own choice filled in.

    The papers' own system is mask transfer followed by refinement.
    """
    if preset == "paper":
        return "transfer", refine is None or refine
    return DEFAULT_METHOD, refine


def detector_class(name: str) -> type[Detector]:
    if name not in method_names():
        raise unknown("method", name, method_names())
    members = vars(import_module(f"{__name__}.{name}")).values()
    return next(
        member
        for member in members
        if isinstance(member, type) and getattr(member, "name", None) == name
    )
