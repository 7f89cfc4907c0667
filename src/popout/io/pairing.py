"""Pairing photos, masks and maps: folders by name, and sequences by position."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

import numpy as np
from PIL import Image

from popout.errors import AmbiguousError, InputError, SettingError
from popout.io.decode import Source, name_of
from popout.io.folders import scan
from popout.io.labels import AS_USUAL, Classes, MaskOrientation, Reading, listed
from popout.io.masks import Labels
from popout.storage.location import AnyPath, Location, identity, name_within

Sources = Source | Iterable[Source]
"""A folder, one picture, several pictures, or an array with one more axis than a picture."""

# As in a_mask, a-gt or a.RC. A tag starts with a letter, so that a_2 is no partner of a.
_TAG = re.compile(r"[_\-. ][^\W\d_]")
_NUMBERED = re.compile(r"(.*)[_\-. ](\d+)")
_LIKELIEST_MASK_LAST = (".tif", ".tiff", ".bmp", ".pgm", ".gif", ".png")
_ANNOTATIONS = (".json", ".xml", ".txt")
_EXPORT_MASKS = (
    "popout does not read annotations such as COCO, LabelMe or YOLO; export them as PNG masks"
)

_Tags = dict[AnyPath, str]
"""Files that belong to one partner, with what each name adds to the partner's."""


@dataclass(frozen=True)
class Pair:
    """A photo and its mask, as `pair` finds them."""

    name: str
    """The path of `first` within its folder, with forward slashes."""
    first: Path
    second: Path
    """The mask, or the first of them if each instance has a file."""
    labels: Labels = field(compare=False, repr=False)
    """All of the photo's masks, and how to read them."""


@dataclass(frozen=True)
class MapPair:
    name: str
    map: Source
    mask: Labels
    photo: Source | None = None


def pair(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    *,
    classes: Classes = (),
    mask_orientation: MaskOrientation | None = None,
    allow_spare_first: bool = False,
) -> list[Pair]:
    """Match photos with their masks by name.

    `a.JPG` goes with `a.png`, with `a_mask.png`, or with numbered instances such as `a_cat_1.png`,
    in the same subfolder.

    Parameters
    ----------
    first, second : path
        The photos and the masks. Each is a file or a folder, and one folder may hold both kinds.
    classes : int, str or several of them
        The labels that are the subject: numbers, colours as `"128,0,0"`, or words in the names of
        the masks' files. By default every label but 0.
    mask_orientation : {"upright", "stored"}, optional
        Whether masks were drawn after or before EXIF turned their photos. Needed only where the
        sizes do not show it.
    allow_spare_first : bool
        Whether photos may go without a mask.

    Returns
    -------
    list of Pair
        In name order.

    Raises
    ------
    InputError
        If a file has no partner or two, or no mask is named for a class.
    SettingError
        If a class or the orientation cannot be understood.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("a.jpg", "a_mask.png"):
    ...         Path(folder, name).touch()
    ...     [(each.name, each.second.name) for each in pair(folder, folder)]
    [('a.jpg', 'a_mask.png')]
    """
    reading = Reading.of(classes, mask_orientation)
    return pair_labels(Path(first), Path(second), reading, allow_spare_first=allow_spare_first)


def pair_labels(
    photos: Path, masks: Path, reading: Reading, *, allow_spare_first: bool = False
) -> list[Pair]:
    """`pair`, for a reading that has been checked."""
    found = _paired(photos, masks, allow_spare_first, lambda _: False)
    labels = _labels({photo: tags for _, photo, tags in found}, reading)
    return [Pair(name, photo, next(iter(tags)), labels[photo]) for name, photo, tags in found]


def pair_places(
    first: AnyPath, second: AnyPath, *, skip: Callable[[AnyPath], bool] = lambda _: False
) -> list[tuple[str, AnyPath, AnyPath]]:
    """Each photo's name, the photo and its one map, at URLs too. `skip` leaves some out."""
    found = _paired(first, second, False, skip)
    return [(name, photo, _only(photo, tags)) for name, photo, tags in found]


def _paired(
    first: AnyPath, second: AnyPath, allow_spare_first: bool, skip: Callable[[AnyPath], bool]
) -> list[tuple[str, AnyPath, _Tags[AnyPath]]]:
    _refuse_annotation(second)
    if first.is_file() and second.is_file():
        return [(first.name, first, {second: second.stem})]
    firsts, seconds = _listed(first, [second], skip), _listed(second, [first], skip)
    if identity(first) == identity(second):
        seconds = _masks_among(firsts)
        firsts = {path: name for path, name in firsts.items() if path not in seconds}
        if not seconds and (hint := _annotations_in(second)):
            raise InputError(f"{second}: holds no masks{hint}")
    elif first.is_file():
        seconds = {path: seconds[path] for path in seconds if identity(path) != identity(first)}
    elif second.is_file():
        firsts = {path: firsts[path] for path in firsts if identity(path) != identity(second)}
    claimed, strays = _claimed(firsts, seconds)
    if strays and not first.is_file():
        raise _unpaired(strays, first)
    lonely = [path for path in firsts if path not in claimed]
    if lonely and not ((allow_spare_first or second.is_file()) and claimed):
        raise _unpaired(lonely, second)
    return [
        (name.as_posix(), path, claimed[path]) for path, name in firsts.items() if path in claimed
    ]


def pair_maps(
    maps: Sources,
    masks: Sources,
    images: Sources | None = None,
    *,
    subset: bool = False,
    reading: Reading = AS_USUAL,
) -> list[MapPair]:
    """By name if any of them is a folder, and by position otherwise.

    Masks may lie beside their photos. With `subset`, masks in a folder may go without a map.
    """
    given = [maps, masks] if images is None else [maps, masks, images]
    paths = [Path(source) for source in given if isinstance(source, str | os.PathLike)]
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        _refuse_annotation(path)
    if not any(path.is_dir() for path in paths):
        return _maps_by_position([as_list(sources) for sources in given], reading)
    if len(paths) < len(given):
        raise InputError("a folder is paired by name, so the others must be files or folders too")
    return _maps_by_name(paths, subset, reading)


def as_list(sources: Sources, stacked_axes: int | None = None) -> list[Source]:
    """An array holds several pictures if it has `stacked_axes`, or by default if it looks so."""
    if isinstance(sources, np.ndarray):
        usual = 4 if sources.ndim == 3 and sources.shape[2] <= 4 else 3
        return [*sources] if sources.ndim >= (stacked_axes or usual) else [sources]
    if isinstance(sources, str | os.PathLike | bytes | Image.Image):
        return [sources]
    return [*sources] if isinstance(sources, Iterable) else [sources]


def by_position(masks: Sequence[Source], reading: Reading) -> list[Labels]:
    if reading.names:
        raise SettingError(
            f"the class {reading.names[0]!r} is a name, which needs a folder of masks"
        )
    return [Labels((mask,), reading) for mask in masks]


def _maps_by_position(given: list[list[Source]], reading: Reading) -> list[MapPair]:
    maps, masks, *photos = given
    for kind, sources in zip(("masks", "images"), given[1:], strict=False):
        if len(sources) != len(maps):
            raise InputError(f"the number of maps is {len(maps)}, but of {kind} {len(sources)}")
    rows = zip(maps, by_position(masks, reading), *photos, strict=True)
    return [
        MapPair(name_of(one) if isinstance(one, str | os.PathLike) else str(index), one, *others)
        for index, (one, *others) in enumerate(rows)
    ]


def _maps_by_name(roots: list[Path], subset: bool, reading: Reading) -> list[MapPair]:
    maps, masks, images = *roots[:2], roots[2] if len(roots) > 2 else None
    map_names = _listed(maps, roots)
    beside = images is not None and images.samefile(masks)
    photo_names, mask_names = _photos_and_masks(_listed(masks, roots), beside)
    if images and not beside:
        photo_names = _listed(images, roots)

    # One file stands for all masks of a photo, under the photo's name, which has no tag.
    tags_of: dict[Path, _Tags[Path]] = {}
    owner_of = {}
    owners = photo_names or map_names
    for owner, tags in _claimed(owners, mask_names)[0].items():
        # Without photos, a_b.png beside a.png may be the mask of another one.
        if photo_names or "" not in tags.values():
            first, *others = tags
            tags_of[first], owner_of[first], mask_names[first] = tags, owner, owners[owner]
            for other in others:
                del mask_names[other]

    claimed, strays = _claimed(mask_names, map_names)
    map_of = {mask: _only(mask, tags) for mask, tags in claimed.items()}
    if strays and not (masks.is_file() and map_of):
        raise _unpaired(strays, masks)
    lonely = [mask for mask in mask_names if mask not in map_of]
    if lonely and not (subset or maps.is_file()):
        raise InputError(f"{_unpaired(lonely, maps)}; --subset scores only the maps that are there")
    if images and (lonely := [mask for mask in map_of if mask not in owner_of]):
        raise _unpaired(lonely, images)
    groups = {owner_of.get(mask, mask): tags_of.get(mask, {mask: ""}) for mask in map_of}
    return [
        MapPair(map_names[one].as_posix(), one, labels, owner_of[mask] if images else None)
        for (mask, one), labels in zip(
            map_of.items(), _labels(groups, reading).values(), strict=True
        )
    ]


def _labels(groups: dict[Path, _Tags[Path]], reading: Reading) -> dict[Path, Labels]:
    """The masks of each owner: its only one, its numbered instances, or those that are named."""
    every_tag = {tag for tags in groups.values() for tag in tags.values()}
    for name in reading.names:
        if not any(_has_word(tag, name) for tag in every_tag):
            endings = listed(sorted(filter(None, every_tag))) or "nothing"
            raise InputError(f"no mask is named for the class {name!r}; their names add {endings}")
    labels = {}
    for owner, tags in groups.items():
        files = [*tags]
        if reading.names:
            files = [one for one in tags if any(_has_word(tags[one], n) for n in reading.names)]
        elif len(files) > 1:
            _check_instances(owner, tags)
        labels[owner] = Labels(tuple(files or [*tags][:1]), reading, blank=not files)
    return labels


def _has_word(tag: str, word: str) -> bool:
    pattern = rf"(?<![^\W\d_]){re.escape(word)}(?![^\W\d_])"
    return re.search(pattern, tag, re.IGNORECASE) is not None


def _check_instances(owner: Path, tags: _Tags[Path]) -> None:
    """Instances have numbers, though the first may go without: a_mask and a_mask_1."""
    words = [re.sub(r"[\W\d_]+$", "", tag) for tag in tags.values()]
    bare = [word for word, tag in zip(words, tags.values(), strict=True) if word == tag]
    if len({*tags.values()}) < len(tags) or "" in bare:
        _only(owner, tags)
    if bare and len({*words}) > 1:
        first, second, *_ = tags
        raise AmbiguousError(
            f"{owner}: has two partners, {first} and {second}; choose among "
            f"{listed(sorted({*words}))} with --class"
        )


def _only(owner: AnyPath, tags: _Tags[AnyPath]) -> AnyPath:
    first, *others = tags
    if others:
        raise InputError(f"{owner}: has two partners, {first} and {others[0]}")
    return first


def _refuse_annotation(path: Path | Location) -> None:
    if path.suffix.lower() in _ANNOTATIONS and path.is_file():
        raise InputError(f"{path}: {_EXPORT_MASKS}")


def _annotations_in(folder: Path | Location) -> str:
    """The end of a message about a folder that has annotations in place of masks."""
    files = folder.rglob("*") if isinstance(folder, Path) else ()
    found = next((path for path in files if path.suffix.lower() in _ANNOTATIONS), None)
    return f", only files such as {found.name}: {_EXPORT_MASKS}" if found else ""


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
        raise InputError(f"{root}: holds no pictures{_annotations_in(root)}")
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


def _shared_tags(names: Iterable[PurePath]) -> set[str]:
    """The endings of all names alike, as `_mask` or `_Simple Segmentation`."""
    endings = [{stem[len(one) :] for one in shorter} for stem, *shorter in map(_stems, names)]
    return set.intersection(*endings) if endings else set()


def _own_keys(name: PurePath, shared_tags: set[str]) -> set[str]:
    stem = next(_stems(name))
    return {_key(name), stem, *map(stem.removesuffix, shared_tags)}


def _partners_keys(name: PurePath) -> Iterator[tuple[str, str, bool]]:
    """What a file's partner may be called, the file's tag then, and whether that is a number."""
    stem, *shorter = _stems(name)
    for key in (stem, *shorter, _key(name.parent)):
        yield key, stem[len(key) :].lstrip("_-. /"), False
    if number := _NUMBERED.fullmatch(stem):
        yield number[1], number[2], True


def _claimed(
    firsts: dict[AnyPath, PurePath], seconds: dict[AnyPath, PurePath]
) -> tuple[dict[AnyPath, _Tags[AnyPath]], list[AnyPath]]:
    """The second files of each first file that has any, and the second files that have none."""
    # One name shows no pattern: cat_left is no partner of cat_right.
    patternless = len(firsts) == 1 and _shared_tags(seconds.values())
    shared = set() if patternless else _shared_tags(firsts.values())
    known: dict[str, list[AnyPath]] = defaultdict(list)
    for path, name in firsts.items():
        for key in _own_keys(name, shared):
            known[key].append(path)

    claimed: dict[AnyPath, _Tags[AnyPath]] = defaultdict(dict)
    numbered: dict[AnyPath, _Tags[AnyPath]] = defaultdict(dict)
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
    names: dict[Path, PurePath], holds_both: bool
) -> tuple[dict[Path, PurePath], dict[Path, PurePath]]:
    """Split a folder in which each mask lies beside its photo. Any other holds only masks."""
    masks = _masks_among(names)
    if not (holds_both and masks) and 2 * len(masks) != len(names):
        return dict(names) if holds_both else {}, names
    return {path: name for path, name in names.items() if path not in masks}, masks


def _mask_likelihood(path: Path | Location) -> int:
    suffix = path.suffix.lower()
    return _LIKELIEST_MASK_LAST.index(suffix) if suffix in _LIKELIEST_MASK_LAST else -1


def _unpaired(paths: Sequence[Path | Location], searched: Path | Location) -> InputError:
    others = f" (nor have {len(paths) - 1} more files)" if len(paths) > 1 else ""
    return InputError(f"{paths[0]}: has no partner in {searched}{others}")
