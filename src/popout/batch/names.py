"""Distinct names for the outputs of a batch's photos."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress, takewhile

from popout.batch.plan import Item
from popout.io.output_formats import FORMATS
from popout.io.text import folded


def output_stems(
    items: Sequence[Item], formats: Sequence[str], legal: Callable[[str], str]
) -> list[str]:
    """Videos are named apart, so that a phone's IMG_1.MOV renames nothing of its IMG_1.HEIC."""
    as_video = [FORMATS[format].holds == "video" for format in formats]
    names = {
        kind: iter(stems([*compress(items, (each == kind for each in as_video))], legal))
        for kind in {*as_video}
    }
    return [next(names[kind]) for kind in as_video]


def distinct_names(items: Sequence[Item]) -> list[str]:
    """Each photo's path within its input folder. Namesakes keep their folders, as outputs do."""
    counts = Counter(item.name for item in items)
    return [
        item.name if counts[item.name] == 1 else stem
        for item, stem in zip(items, stems(items), strict=True)
    ]


def stems(items: Sequence[Item], legal: Callable[[str], str] = str) -> list[str]:
    """A distinct output name for each item. Namesakes keep their extension, then their folders.

    `legal` changes a name into one that the output folder can hold.
    """
    names = [legal(posixpath.splitext(item.name)[0]) for item in items]
    for index in _clashing(names):
        names[index] = legal(items[index].name)
    if clashing := _clashing(names):
        whole = [_whole_path(items[index]) for index in clashing]
        levels = zip(*(parts[:-1] for parts in whole), strict=False)
        shared = len([*takewhile(lambda folders: len({*folders}) == 1, levels)])
        for index, parts in zip(clashing, whole, strict=True):
            names[index] = legal("/".join(parts[shared:]))
    while clashing := _clashing(names):
        for number, index in enumerate(clashing, 1):
            names[index] += f"~{number}"
    return names


def _whole_path(item: Item) -> list[str]:
    """With a drive or a host as its first folder."""
    photo = item.sources[0]
    if isinstance(photo, bytes):
        return [item.name]
    anchor, *names = photo.resolve().parts
    return [*re.findall(r"[^\\/:?]+", anchor), *names]


def _clashing(names: list[str]) -> list[int]:
    # Many disks tell neither capitals nor the two ways of storing an accent apart.
    keys = [hash(folded(name)) for name in names]
    counts = Counter(keys)
    return [index for index, key in enumerate(keys) if counts[key] > 1]
