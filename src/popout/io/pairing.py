"""Pairing photos with their masks or maps, by name."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.folders import scan
from popout.storage.location import AnyPath, Location, identity, name_within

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
) -> list[Pair]:
    """Match photos (or masks) in `first` with masks or maps in `second`, in name order.

    Each is a file or a folder, and one folder may hold both kinds. `a.JPG` goes with `a.png` or
    `a_mask.png` in the same subfolder. A file with no partner or with two is an error, except
    that `allow_spare_first` lets files of `first` go without.
    """
    found = pair_places(Path(first), Path(second), allow_spare_first=allow_spare_first)
    return [Pair(*each) for each in found]


def pair_places(
    first: AnyPath,
    second: AnyPath,
    *,
    allow_spare_first: bool = False,
    skip: Callable[[AnyPath], bool] = lambda _: False,
) -> list[tuple[str, AnyPath, AnyPath]]:
    """The fields of what `pair` gives, for URLs too. `skip` leaves subfolders out."""
    if first.is_file() and second.is_file():
        return [(first.name, first, second)]
    firsts, seconds = _listed(first, [second], skip), _listed(second, [first], skip)
    if identity(first) == identity(second):
        seconds = _masks_among(firsts)
        firsts = {path: name for path, name in firsts.items() if path not in seconds}
    elif first.is_file():
        seconds = {path: seconds[path] for path in seconds if identity(path) != identity(first)}
    elif second.is_file():
        firsts = {path: firsts[path] for path in firsts if identity(path) != identity(second)}
    partners, strays = _matched(firsts, seconds)
    if strays and not first.is_file():
        raise _unpaired(strays, first)
    lonely = [path for path in firsts if path not in partners]
    if lonely and not ((allow_spare_first or second.is_file()) and partners):
        raise _unpaired(lonely, second)
    return [
        (name.as_posix(), path, partners[path]) for path, name in firsts.items() if path in partners
    ]


def pair_maps(
    maps: Path, masks: Path, images: Path | None = None, *, subset: bool = False
) -> list[tuple[str, Path, Path, Path | None]]:
    """Each map's name, the map, its mask and its photo. Masks may lie beside their photos.

    With `subset`, masks may go without a map.
    """
    roots = [root for root in (maps, masks, images) if root]
    map_names = _listed(maps, roots)
    photo_names, mask_names = _photos_and_masks(_listed(masks, roots))
    if images and not (photo_names and images.samefile(masks)):
        photo_names = _listed(images, roots)
    photo_of = {mask: photo for photo, mask in _matched(photo_names, mask_names)[0].items()}
    # A photo's name has no tag such as _mask, so it is the surest one to look for.
    mask_names |= {mask: photo_names[photo] for mask, photo in photo_of.items()}

    map_of, strays = _matched(mask_names, map_names)
    if not map_of and len(mask_names) == 1:
        # One name cannot show which part of it is a tag, so let the maps' names decide.
        map_of = {mask: one for one, mask in _matched(map_names, mask_names)[0].items()}
        strays = [one for one in strays if one not in map_of.values()]
    if strays and not (masks.is_file() and map_of):
        raise _unpaired(strays, masks)
    lonely = [mask for mask in mask_names if mask not in map_of]
    if lonely and not (subset or maps.is_file()):
        raise InputError(f"{_unpaired(lonely, maps)}; --subset scores only the maps that are there")
    if images and (lonely := [mask for mask in map_of if mask not in photo_of]):
        raise _unpaired(lonely, images)
    return [
        (map_names[one].as_posix(), one, mask, photo_of[mask] if images else None)
        for mask, one in map_of.items()
    ]


def _listed(
    root: AnyPath, others: list[AnyPath], skip: Callable[[AnyPath], bool] = lambda _: False
) -> dict[AnyPath, PurePath]:
    """Each picture with its name within `root`, leaving out those `others` that lie inside."""
    if root.is_file():
        return {root: PurePath(root.name)}
    if identity(root) is None:
        raise InputError(f"{root}: No such file or directory")
    inner = {identity(other) for other in others}
    found = scan(root, lambda folder: identity(folder) in inner or skip(folder))
    names = {path: name_within(root, path) for path in found}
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
    firsts: dict[AnyPath, PurePath], seconds: dict[AnyPath, PurePath]
) -> tuple[dict[AnyPath, AnyPath], list[AnyPath]]:
    """The partner of each first file that has one, and the second files that have none."""
    tag = _shared_tag(list(firsts.values()))
    if len(firsts) == 1 and _shared_tag(list(seconds.values())):
        tag = ""  # One name shows no pattern: cat_left is no partner of cat_right.
    known: dict[str, list[AnyPath]] = defaultdict(list)
    for path, name in firsts.items():
        stem = next(_stems(name))
        for key in {_key(name), stem, stem.removesuffix(tag)}:
            known[key].append(path)
    partners: dict[AnyPath, AnyPath] = {}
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


def _masks_among(names: dict[AnyPath, PurePath]) -> dict[AnyPath, PurePath]:
    """In a folder of both kinds: the lossless one of two namesakes, or the one with a tag."""
    namesakes: dict[str, list[AnyPath]] = defaultdict(list)
    for path, name in names.items():
        namesakes[next(_stems(name))].append(path)
    masks = set()
    for paths in namesakes.values():
        if len(paths) > 1:
            masks.update(sorted(paths, key=_mask_likelihood)[1:])
        elif any(stem in namesakes for stem in list(_stems(names[paths[0]]))[1:]):
            masks.add(paths[0])
    return {path: name for path, name in names.items() if path in masks}


def _photos_and_masks(
    names: dict[Path, PurePath],
) -> tuple[dict[Path, PurePath], dict[Path, PurePath]]:
    """Split a folder in which each mask lies beside its photo. Any other holds only masks."""
    masks = _masks_among(names)
    if 2 * len(masks) != len(names):
        return {}, names
    return {path: name for path, name in names.items() if path not in masks}, masks


def _mask_likelihood(path: Path | Location) -> int:
    suffix = path.suffix.lower()
    return _LIKELIEST_MASK_LAST.index(suffix) if suffix in _LIKELIEST_MASK_LAST else -1


def _unpaired(paths: Sequence[Path | Location], searched: Path | Location) -> InputError:
    others = f" (nor have {len(paths) - 1} more files)" if len(paths) > 1 else ""
    return InputError(f"{paths[0]}: has no partner in {searched}{others}")
