"""One photo at working size, with features that are computed once."""

from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, TypeVar

from popout.arrays import UInt8Array
from popout.features.colour import grey_bytes, lab_bytes
from popout.features.maps import resized
from popout.features.regions import Regions, region_graph
from popout.features.slic import slic
from popout.io.photo import WORKING_PIXELS, Photo

Settings = ParamSpec("Settings")
Feature = TypeVar("Feature")


def per_scene(
    compute: Callable[Concatenate["Scene", Settings], Feature],
) -> Callable[Concatenate["Scene", Settings], Feature]:
    """Remember a function of a scene in that scene, keyed by its other arguments.

    Callers share the result, so they must not change it.
    """

    def remembered(scene: "Scene", /, *args: Settings.args, **kwargs: Settings.kwargs) -> Feature:
        key = (compute, args, tuple(kwargs.items()))
        if key not in scene.features:
            scene.features[key] = compute(scene, *args, **kwargs)
        return scene.features[key]

    return remembered


class Scene:
    """`rgb` is the photo at working size. A scene belongs to one thread."""

    def __init__(self, photo: Photo) -> None:
        self.photo = photo
        self.rgb = photo.reduced(WORKING_PIXELS)
        self.size = (self.rgb.shape[1], self.rgb.shape[0])
        self.features: dict[Hashable, Any] = {}

    @per_scene
    def lab(self) -> UInt8Array:
        return lab_bytes(self.rgb)

    @per_scene
    def grey(self) -> UInt8Array:
        return grey_bytes(self.rgb)

    @per_scene
    def shrunk_lab(self, shrink: int) -> UInt8Array:
        width, height = (-(-side // shrink) for side in self.size)
        return resized(self.lab(), (width, height))

    @per_scene
    def superpixels(self, count: int, compactness: float, shrink: int = 1) -> Regions:
        """About `count` SLIC regions, of the picture made `shrink` times smaller."""
        height, width = self.shrunk_lab(shrink).shape[:2]
        # A sliver of a picture is one row of regions, so its length alone must share them out.
        spacing = max((width * height / count) ** 0.5, max(width, height) / count, 1.0)
        return region_graph(slic(self.shrunk_lab(shrink), spacing, compactness))
