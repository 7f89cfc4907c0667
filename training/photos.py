"""The labelled photos and composed scenes that lie in the work folder."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from training import duts
from training.duts import VALIDATION_STRIDE, Pair


@dataclass(frozen=True)
class Photos:
    """DUTS-TR, and what `training.product_masks` and `training.scenes` have written."""

    duts: list[Pair]
    held_out_duts: list[Pair]
    people: list[Pair]
    products: list[Pair]
    scenes: list[Pair]
    held_out_scenes: list[Pair]

    def scenes_of(self, kind: str) -> list[Pair]:
        return [pair for pair in self.scenes if pair.mask_path.stem.endswith(kind)]


def parser(description: str | None, output: Path | None = None) -> argparse.ArgumentParser:
    arguments = duts.parser(description, output=output, work=True)
    arguments.add_argument("people", type=Path, help="Clothing Co-Parsing: photos and annotations")
    arguments.add_argument("products", type=Path, help="folder with the product photos")
    return arguments


def _pairs(photos: Path, masks: Path) -> list[Pair]:
    return [Pair(photos / f"{mask.stem}.jpg", mask) for mask in sorted(masks.glob("*.png"))]


def is_held_out(scene: int) -> bool:
    return scene % VALIDATION_STRIDE == 0


def load(arguments: argparse.Namespace) -> Photos:
    work = arguments.work
    scenes = _pairs(work / "scenes", work / "scenes")
    held_out = {pair for pair in scenes if is_held_out(int(pair.mask_path.stem.split("-")[0]))}
    return Photos(
        *duts.split(arguments.duts),
        _pairs(arguments.people / "photos", work / "people"),
        _pairs(arguments.products, work / "products"),
        [pair for pair in scenes if pair not in held_out],
        [pair for pair in scenes if pair in held_out],
    )
