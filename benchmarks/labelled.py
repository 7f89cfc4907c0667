"""The labelled photos that a benchmark's command line asks for."""

import argparse
from pathlib import Path

from benchmarks.yardstick import data_folder
from popout.io.pairing import pair
from training.duts import split


def parser_with_set(description: str | None, limit: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--set", default="ECSSD", help="a folder of POPOUT_DATA")
    parser.add_argument("--duts", type=Path, help="to tune: use this DUTS-TR's held-out pairs")
    parser.add_argument("--limit", type=int, default=limit, help="this many, evenly spaced")
    parser.add_argument("--method")
    return parser


def labelled(arguments: argparse.Namespace) -> list[tuple[Path, Path]]:
    """The paths of each photo and its mask."""
    if arguments.duts:
        paths = [(each.image_path, each.mask_path) for each in split(arguments.duts)[1]]
    else:
        folder = data_folder() / arguments.set
        paths = [(each.first, each.second) for each in pair(folder / "images", folder / "masks")]
    limit = min(arguments.limit or len(paths), len(paths))
    return paths[:: len(paths) // limit][:limit]
