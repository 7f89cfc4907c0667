"""The clips of DAVIS 2016 (Perazzi et al.), at 480p."""

import argparse
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import popout
from benchmarks.markdown import print_table
from benchmarks.runs import decoded, positive
from popout.arrays import BoolArray, UInt8Array
from popout.outputs.window import WindowChoice
from popout.tracking import tracked
from popout.tracking.reframing import Reframer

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


def print_scores(
    headings: Sequence[str],
    scores: Callable[[Clip], list[float]],
    some: Iterable[Clip],
    decimals: int = 3,
) -> None:
    """A row for each clip, as soon as it is scored, and then their mean."""

    def row(name: str, values: Iterable[float]) -> list[str]:
        return [name, *(f"{value:.{decimals}f}" for value in values)]

    def rows() -> Iterator[list[str]]:
        table = []
        for clip in some:
            table.append(scores(clip))
            yield row(clip.name, table[-1])
        yield row("Mean", np.mean(table, axis=0))

    print_table(["Clip", *headings], rows())


def reframed(frames: Iterable[UInt8Array], aspect: str) -> list[popout.Box]:
    reframer = Reframer()
    for index, frame in enumerate(tracked(frames, popout.Pipeline(threads=1), rough=True)):
        reframer.add(frame, index / FRAMES_PER_SECOND)
    return reframer.boxes(WindowChoice(aspect))
