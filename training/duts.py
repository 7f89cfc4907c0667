"""The pairs of a DUTS-TR folder, split the same way for every script."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from popout.arrays import BoolArray, UInt8Array
from popout.features.maps import resized
from popout.io.photo import Photo
from popout.scene import Scene

VALIDATION_STRIDE = 20


class Labelled(Protocol):
    def load(self) -> tuple[UInt8Array, UInt8Array]:
        """The RGB photo and its 0..255 mask."""


@dataclass(frozen=True)
class Pair:
    image_path: Path
    mask_path: Path

    def load(self) -> tuple[UInt8Array, UInt8Array]:
        with Image.open(self.image_path) as image, Image.open(self.mask_path) as mask:
            return np.array(image.convert("RGB")), np.array(mask.convert("L"))

    def scene(self) -> tuple[Scene, BoolArray]:
        """The photo and its mask at working size."""
        image, mask = self.load()
        scene = Scene(Photo(image))
        return scene, resized(mask, scene.size) > 127


def parser(
    description: str | None,
    *,
    stride: int | None = None,
    output: Path | None = None,
    work: bool = False,
) -> argparse.ArgumentParser:
    """The command line of a script that takes the folder, as `duts`.

    `stride` and `output` are the defaults of those options, if the script has them.
    """
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("duts", type=Path, help="folder with DUTS-TR-Image and DUTS-TR-Mask")
    if stride:
        arguments.add_argument("--stride", type=int, default=stride, help="use every so many pairs")
    if output:
        arguments.add_argument("--output", type=Path, default=output, help="instead of the package")
    if work:
        arguments.add_argument(
            "--work", type=Path, required=True, help="for all that is not shipped"
        )
    return arguments


def split(folder: Path) -> tuple[list[Pair], list[Pair]]:
    """Training and validation pairs. Every 20th pair in name order is held out."""
    images = sorted((folder / "DUTS-TR-Image").glob("*.jpg"))
    if not images:
        raise SystemExit(f"{folder}: expected DUTS-TR-Image/*.jpg and DUTS-TR-Mask/*.png")
    pairs = [Pair(image, folder / "DUTS-TR-Mask" / f"{image.stem}.png") for image in images]
    training = [pair for index, pair in enumerate(pairs) if index % VALIDATION_STRIDE]
    return training, pairs[::VALIDATION_STRIDE]
