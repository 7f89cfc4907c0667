"""Which files belong together, judging by their names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from popout.errors import InputError
from popout.io.folders import scan
from popout.storage.location import AnyPath, Location, identity, name_within

# As in a_mask, a-gt or a.RC. A tag starts with a letter, so that a_2 is no partner of a.
_TAG = re.compile(r"[_\-. ][^\W\d_]")
_NUMBERED = re.compile(r"(.*)[_\-. ](\d+)")
_LIKELIEST_MASK_LAST = (".tif", ".tiff", ".bmp", ".pgm", ".gif", ".png")

Tags = dict[AnyPath, str]
"""Files that belong to one partner, with what each name adds to the partner's."""


def pictures_in(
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


def partners(
    firsts: dict[AnyPath, PurePath], seconds: dict[AnyPath, PurePath]
) -> tuple[dict[AnyPath, Tags[AnyPath]], list[AnyPath]]:
    """The second files of each first file that has any, and the second files that have none."""
    # One name shows no pattern: cat_left is no partner of cat_right.
    patternless = len(firsts) == 1 and _shared_tags(seconds.values())
    shared = set() if patternless else _shared_tags(firsts.values())
    known: dict[str, list[AnyPath]] = defaultdict(list)
    for path, name in firsts.items():
        for key in _own_keys(name, shared):
            known[key].append(path)

    claimed: dict[AnyPath, Tags[AnyPath]] = defaultdict(dict)
    numbered: dict[AnyPath, Tags[AnyPath]] = defaultdict(dict)
    for path, name in seconds.items():
        for key, tag, only_a_number in _partners_keys(name):
            if len(owners := known.get(key, [])) > 1:
                raise InputError(f"{path}: has two partners, {owners[0]} and {owners[1]}")
            if owners:
                (numbered if only_a_number else claimed)[owners[0]][path] = tag
                break
    # a_0 and a_1 are instances of a. Beside a's own mask, or from 2 on, they have lost a photo.
    for owner, tags in numbered.items():
        if owner not in claimed and min(map(int, tags.values())) <= 1:
            claimed[owner] = tags
    taken = {path for tags in claimed.values() for path in tags}
    return dict(claimed), [path for path in seconds if path not in taken]


def only(owner: AnyPath, tags: Tags[AnyPath]) -> AnyPath:
    first, *others = tags
    if others:
        raise InputError(f"{owner}: has two partners, {first} and {others[0]}")
    return first


def unpaired(paths: Sequence[Path | Location | str], searched: Path | Location) -> InputError:
    others = f" (nor have {len(paths) - 1} more files)" if len(paths) > 1 else ""
    return InputError(f"{paths[0]}: has no partner in {searched}{others}")


def masks_among(names: dict[AnyPath, PurePath]) -> dict[AnyPath, PurePath]:
    """In a folder of both kinds: the lossless one of two namesakes, or the one with a tag."""
    namesakes: dict[str, list[AnyPath]] = defaultdict(list)
    for path, name in names.items():
        namesakes[next(stems_of(name))].append(path)
    masks = set()
    for paths in namesakes.values():
        if len(paths) > 1:
            masks.update(sorted(paths, key=_mask_likelihood)[1:])
        elif any(stem in namesakes for stem in list(stems_of(names[paths[0]]))[1:]):
            masks.add(paths[0])
    return {path: name for path, name in names.items() if path in masks}


def _mask_likelihood(path: Path | Location) -> int:
    suffix = path.suffix.lower()
    return _LIKELIEST_MASK_LAST.index(suffix) if suffix in _LIKELIEST_MASK_LAST else -1


def _key(name: PurePath) -> str:
    # macOS stores accents apart from their letters.
    return unicodedata.normalize("NFC", name.as_posix())


def stems_of(name: PurePath) -> Iterator[str]:
    """The name without its extension, and then without one tag after another."""
    stem = _key(name.with_suffix(""))
    yield stem
    for tag in reversed(list(_TAG.finditer(stem, stem.rfind("/") + 2))):
        yield stem[: tag.start()]


def _shared_tags(names: Iterable[PurePath]) -> set[str]:
    """The endings of all names alike, as `_mask` or `_Simple Segmentation`."""
    endings = [{stem[len(one) :] for one in shorter} for stem, *shorter in map(stems_of, names)]
    return set.intersection(*endings) if endings else set()


def _own_keys(name: PurePath, shared_tags: set[str]) -> set[str]:
    stem = next(stems_of(name))
    return {_key(name), stem, *map(stem.removesuffix, shared_tags)}


def _partners_keys(name: PurePath) -> Iterator[tuple[str, str, bool]]:
    """What a file's partner may be called, the file's tag then, and whether that is a number."""
    stem, *shorter = stems_of(name)
    for key in (stem, *shorter, _key(name.parent)):
        yield key, stem[len(key) :].lstrip("_-. /"), False
    if number := _NUMBERED.fullmatch(stem):
        yield number[1], number[2], True
