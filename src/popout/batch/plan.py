"""From the inputs on a command line to named items, checked so that no input comes to harm."""

import os
import posixpath
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from os.path import abspath
from pathlib import Path, PurePath
from typing import NamedTuple

from popout.batch.destination import Destination
from popout.batch.jobs import PIPE, Task
from popout.batch.ledger import holds_only_outputs
from popout.errors import InputError, SettingError
from popout.io.folders import entries, identity, is_folder, name_within, scan
from popout.io.pairing import pair_places
from popout.io.urls import Place, Url, place


class Item(NamedTuple):
    """Local paths are plain strings, since a batch holds one of these for every file."""

    name: str
    """The photo's path within its input folder."""
    sources: tuple[str | Url, ...]


def photos(inputs: Sequence[str | Url], output: Place | None) -> list[Item]:
    """Each named file, and each picture in each named folder, once."""
    if all(given != PIPE and identity(place(given)) is None for given in inputs):
        raise InputError(f"{inputs[0]}: No such file or directory")
    items: dict[str | Url, Item] = {}
    for given in inputs:
        for item in _items(given, output):
            photo = item.sources[0]
            items.setdefault(photo if isinstance(photo, Url) else abspath(photo), item)  # noqa: PTH100
    return list(items.values())


def _items(given: str | Url, output: Place | None) -> Iterator[Item]:
    root = place(given)
    if given == PIPE:
        yield Item("stdin", (PIPE,))
    elif not is_folder(root):
        yield Item(root.name, (given,))
    else:
        path = None
        for path in scan(root, _outputs_within(root, output)):
            yield _item(name_within(root, path).as_posix(), path)
        if path is None:
            raise InputError(f"{given}: holds no pictures")


def _item(name: str, *sources: Place) -> Item:
    return Item(name, tuple(each if isinstance(each, Url) else str(each) for each in sources))


def photos_with_maps(images: str | Url, maps: str | Url, output: Place | None) -> list[Item]:
    if PIPE in (images, maps):
        if images == maps:
            raise SettingError("only one of the photo and the map can come from standard input")
        return [Item("stdin" if images == PIPE else place(images).name, (images, maps))]
    first, second = place(images), place(maps)
    skips = [_outputs_within(root, output) for root in (first, second)]
    pairs = pair_places(first, second, skip=lambda folder: any(skip(folder) for skip in skips))
    return [_item(*each) for each in pairs]


def _outputs_within(root: Place, output: Place | None) -> Callable[[Place], bool]:
    """Tells the subfolders that hold outputs, of this run or an earlier one, and so no inputs."""
    target = output and identity(output)
    if output and target and target == identity(root):
        raise SettingError(
            f"{output}: is an input folder; write to another, such as a new subfolder"
        )

    def skip(folder: Place) -> bool:
        if holds_only_outputs(folder):
            return True
        if target and identity(folder) == target and any(entries(folder)):
            raise SettingError(
                f"{output}: lies inside the input folder and holds other files; write to a new one"
            )
        return False

    return skip


def stems(items: Sequence[Item]) -> list[str]:
    """A distinct output name for each item. Namesakes keep their extension, then their folders."""
    names = [posixpath.splitext(item.name)[0] for item in items]
    for index in _clashing(names):
        names[index] = items[index].name
    if clashing := _clashing(names):
        whole = {index: _whole_path(items[index].sources[0]) for index in clashing}
        shared = os.path.commonpath([path.parent for path in whole.values()])
        for index, path in whole.items():
            names[index] = path.relative_to(shared).as_posix()
    while clashing := _clashing(names):
        for number, index in enumerate(clashing, 1):
            names[index] += f"~{number}"
    return names


def _whole_path(photo: str | Url) -> PurePath:
    return photo.as_path() if isinstance(photo, Url) else Path(photo).resolve()


def _clashing(names: list[str]) -> list[int]:
    # Many disks tell neither capitals nor the two ways of storing an accent apart.
    keys = [hash(unicodedata.normalize("NFC", name).casefold()) for name in names]
    counts = Counter(keys)
    return [index for index, key in enumerate(keys) if counts[key] > 1]


def check_outputs(
    items: Sequence[Item],
    names: Sequence[str],
    destination: Destination,
    task: Task,
    replaceable: Callable[[Place], bool],
) -> None:
    """Refuses the whole batch if an output would replace an input, or what may be an original."""
    read = {identity(place(source)) for item in items for source in item.sources if source != PIPE}
    read = (read | {identity(path) for path in task.files()}) - {None}
    for item, name in zip(items, names, strict=True):
        for path in destination.paths(name, task.recipe.tags) or ():
            if identity(path) in read:
                raise SettingError(f"{path}: is an input, and would be overwritten")
            exists = identity(path) is not None
            beside = exists and identity(path.parent) == identity(place(item.sources[0]).parent)
            if beside and not replaceable(path):
                raise SettingError(
                    f"{path}: lies beside its photo and is no earlier output; --force replaces it"
                )
