"""Pairing photos with their masks or maps, by name."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.folders import scan

# As in a_mask, a-gt or a.RC. A tag starts with a letter, so that a_2 is no partner of a.
_TAG = re.compile(r"[_\-. ][^\W\d_]")
_LIKELIEST_MASK_LAST = (".tif", ".tiff", ".bmp", ".pgm", ".gif", ".png")


@dataclass(frozen=True)
class Pair:
    name: str
    """The path of `first` within its folder, with forward slashes."""
    first: Path
    second: Path


def pair(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    *,
    allow_spare_first: bool = False,
    skip: Callable[[Path], bool] = lambda _: False,
) -> list[Pair]:
    """Match photos (or masks) in `first` with masks or maps in `second`, in name order.

    Each is a file or a folder, and one folder may hold both kinds. `a.JPG` goes with `a.png` or
    `a_mask.png` in the same subfolder. A file with no partner or with two is an error, except
    that `allow_spare_first` lets files of `first` go without. `skip` leaves subfolders out.
    """
    first, second = Path(first), Path(second)
    if first.is_file() and second.is_file():
        return [Pair(first.name, first, second)]
    firsts, seconds = _listed(first, second, skip), _listed(second, first, skip)
    if first.samefile(second):
        seconds = _masks_among(firsts)
        firsts = {path: name for path, name in firsts.items() if path not in seconds}
    elif first.is_file():
        seconds = {path: name for path, name in seconds.items() if not path.samefile(first)}
    elif second.is_file():
        firsts = {path: name for path, name in firsts.items() if not path.samefile(second)}
    partners, strays = _matched(firsts, seconds)
    if strays and not first.is_file():
        raise _unpaired(strays, first)
    lonely = [path for path in firsts if path not in partners]
    if lonely and not ((allow_spare_first or second.is_file()) and partners):
        raise _unpaired(lonely, second)
    return [
        Pair(name.as_posix(), path, partners[path])
        for path, name in firsts.items()
        if path in partners
    ]


def _listed(root: Path, other: Path, skip: Callable[[Path], bool]) -> dict[Path, PurePath]:
    """Each picture with its name within `root`, leaving out `other` if that lies inside."""
    if root.is_file():
        return {root: PurePath(root.name)}
    inner = other.resolve()
    found = scan(root, lambda folder: folder.resolve() == inner or skip(folder))
    names: dict[Path, PurePath] = {path: path.relative_to(root) for path in found}
    if not names:
        raise InputError(f"{root}: holds no pictures")
    return names


def _key(name: PurePath) -> str:
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", name.as_posix())


def _stems(name: PurePath) -> Iterator[str]:
    """The name without its extension, and then without one tag after another."""
    stem = _key(name.with_suffix(""))
    yield stem
    for tag in reversed(list(_TAG.finditer(stem, stem.rfind("/") + 2))):
        yield stem[: tag.start()]


def _shared_tag(names: list[PurePath]) -> str:
    """The tag that ends every name, as `_mask` does in a folder of masks."""
    endings = set()
    for name in names:
        stem, *shorter = _stems(name)
        endings.add(stem.removeprefix(shorter[0]) if shorter else "")
    return endings.pop() if len(endings) == 1 else ""


def _matched(
    firsts: dict[Path, PurePath], seconds: dict[Path, PurePath]
) -> tuple[dict[Path, Path], list[Path]]:
    """The partner of each first file that has one, and the second files that have none."""
    tag = _shared_tag(list(firsts.values()))
    if len(firsts) == 1 and _shared_tag(list(seconds.values())):
        tag = ""  # One name shows no pattern: cat_left is no partner of cat_right.
    known: dict[str, list[Path]] = defaultdict(list)
    for path, name in firsts.items():
        stem = next(_stems(name))
        for key in {_key(name), stem, stem.removesuffix(tag)}:
            known[key].append(path)
    partners: dict[Path, Path] = {}
    strays = []
    for path, name in seconds.items():
        owners = next((known[stem] for stem in _stems(name) if stem in known), [])
        if len(owners) > 1:
            raise InputError(f"{path}: has two partners, {owners[0]} and {owners[1]}")
        if not owners:
            strays.append(path)
        elif partners.setdefault(owners[0], path) != path:
            raise InputError(f"{owners[0]}: has two partners, {partners[owners[0]]} and {path}")
    return partners, strays


def _masks_among(names: dict[Path, PurePath]) -> dict[Path, PurePath]:
    """In a folder of both kinds: the lossless one of two namesakes, or the one with a tag."""
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path, name in names.items():
        namesakes[next(_stems(name))].append(path)
    masks = set()
    for paths in namesakes.values():
        if len(paths) > 1:
            masks.update(sorted(paths, key=_mask_likelihood)[1:])
        elif any(stem in namesakes for stem in list(_stems(names[paths[0]]))[1:]):
            masks.add(paths[0])
    return {path: name for path, name in names.items() if path in masks}


def _mask_likelihood(path: Path) -> int:
    suffix = path.suffix.lower()
    return _LIKELIEST_MASK_LAST.index(suffix) if suffix in _LIKELIEST_MASK_LAST else -1


def _unpaired(paths: list[Path], searched: Path) -> InputError:
    others = f" (nor have {len(paths) - 1} more files)" if len(paths) > 1 else ""
    return InputError(f"{paths[0]}: has no partner in {searched}{others}")
