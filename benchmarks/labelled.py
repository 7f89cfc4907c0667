"""What the benchmarks of outputs share: one method, and the photos that it is tried on."""

import argparse
from pathlib import Path

from benchmarks import runs
from training.duts import split


def parser_with_set(description: str | None, limit: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--set", default="ECSSD", help="a folder, or a name in POPOUT_DATA")
    add("--duts", type=Path, help="to tune: use this DUTS-TR's held-out pairs")
    add("--limit", type=runs.positive, default=limit, help="this many, evenly spaced")
    add("--method")
    return parser


def labelled(arguments: argparse.Namespace) -> list[tuple[Path, Path]]:
    """The paths of each photo and its mask."""
    if arguments.duts:
        paths = [(each.image_path, each.mask_path) for each in split(arguments.duts)[1]]
    else:
        paths = [(each.first, each.second) for each in runs.photos_and_masks(arguments.set)]
    return runs.spread_over(paths, arguments.limit or len(paths))
