"""The clips of DAVIS 2016 (Perazzi et al.), at 480p."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.runs import decoded, positive
from popout.arrays import BoolArray, UInt8Array

FRAMES_PER_SECOND = 24


@dataclass(frozen=True)
class Clip:
    name: str
    pictures: list[Path]
    labels: list[Path]

    def frames(self) -> Iterator[UInt8Array]:
        return map(decoded, self.pictures)

    def masks(self) -> Iterator[BoolArray]:
        for path in self.labels:
            with Image.open(path) as image:
                yield np.asarray(image.convert("L")) > 127


def parser(description: str | None, frames: int | None = None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    add = arguments.add_argument
    add("davis", type=Path, help="folder with JPEGImages, Annotations and ImageSets")
    add("--split", choices=("train", "val"), default="val")
    add("--stride", type=positive, default=1, metavar="N", help="every Nth clip")
    add("--frames", type=positive, default=frames, metavar="N", help="of the start of each clip")
    return arguments


def clips(arguments: argparse.Namespace) -> list[Clip]:
    root = arguments.davis
    listed: dict[str, list[list[Path]]] = {}
    for line in (root / f"ImageSets/480p/{arguments.split}.txt").read_text().splitlines():
        paths = [root / path.lstrip("/") for path in line.split()]
        listed.setdefault(paths[0].parent.name, []).append(paths)
    return [
        Clip(name, *map(list, zip(*pairs[: arguments.frames], strict=True)))
        for name, pairs in list(listed.items())[:: arguments.stride]
    ]
