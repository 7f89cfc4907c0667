"""Each feature as the library, the command and the server are asked for it: file in, file out."""

import io
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

import popout
from benchmarks.speeds.photos import Sample

Detect = Callable[..., popout.Subject]


@dataclass(frozen=True)
class Feature:
    route: str
    library: Callable[[Detect, Sample], object]
    fields: Mapping[str, str] = field(default_factory=dict)
    peers: tuple[str, ...] = ()
    as_json: bool = False


def _png(image: Image.Image) -> None:
    image.save(io.BytesIO(), "png", compress_level=1)


def _jpeg(image: Image.Image) -> None:
    image.save(io.BytesIO(), "jpeg", quality=90)


def _cutout(detect: Detect, sample: Sample) -> None:
    with suppress(popout.InputError):  # A few photos have no subject.
        _png(detect(sample.photo).cutout())


def _map(peers: tuple[str, ...] = (), **choice: str) -> Feature:
    return Feature(
        "detect", lambda detect, s: _png(detect(s.photo, **choice).map_image()), choice, peers
    )


def features(model: Path) -> dict[str, Feature]:
    crop = {"aspect": "9:16", "format": "jpeg"}
    return {
        "map": _map(("OpenCV fine grained",)),
        "map by sr": _map(("OpenCV spectral residual",), method="sr"),
        "map by best": _map(method="best"),
        "map by a model": _map(model=str(model)),
        "refine": Feature(
            "refine",
            lambda _, s: _png(popout.refine(s.photo, s.map).map_image()),
            peers=("GrabCut from the map",),
        ),
        "cut-out": Feature("cutout", _cutout, peers=("GrabCut from a box",)),
        "crop box": Feature(
            "crop",
            lambda detect, s: detect(s.photo).crop_box("9:16"),
            {"aspect": "9:16"},
            ("smartcrop box",),
            as_json=True,
        ),
        "crop": Feature(
            "crop",
            lambda detect, s: _jpeg(detect(s.photo).crop("9:16")),
            crop,
            ("smartcrop", "pyvips"),
        ),
        "thumbnail": Feature(
            "crop",
            lambda detect, s: _jpeg(detect(s.photo).crop(size="180x320")),
            {**crop, "size": "180x320"},
            ("pyvips thumbnail",),
        ),
        "eval": Feature(
            "eval", lambda _, s: popout.evaluate([s.map], [s.mask]), peers=("PySODMetrics",)
        ),
    }
