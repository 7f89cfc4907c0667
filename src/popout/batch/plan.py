"""From the inputs on a command line to items, checked so that no input comes to harm."""

import os
import posixpath
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from popout.batch.ledger import FILE_NAME, Ledger
from popout.errors import InputError, PopoutError, SettingError
from popout.io.clips import is_video, start_of
from popout.io.folders import Omission, scan
from popout.io.formats import PictureSuffixes
from popout.io.masks import Labels
from popout.io.output_formats import VIDEO_SUFFIXES
from popout.io.pairing import pair_places
from popout.storage.entries import checksum
from popout.storage.location import Compact, Location, as_location, compact, name_within
from popout.tasks import Task

Input = Location | bytes
"""Bytes came from standard input."""
_JPEG_START = b"\xff\xd8\xff"
_JPEG_SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif")


class Item(NamedTuple):
    name: str
    """The photo's path within its input folder."""
    stored: tuple[Compact | bytes, ...]
    labels: Labels | None = None
    """How to read the other sources, if they are masks."""
    scanned: bool = False
    """Whether it was found in a folder, and not named outright."""

    @classmethod
    def of(cls, name: str, *sources: Input, scanned: bool = False) -> "Item":
        return cls(
            name, tuple(s if isinstance(s, bytes) else compact(s) for s in sources), scanned=scanned
        )

    @property
    def sources(self) -> tuple[Input, ...]:
        """The photo, and then its map or its masks."""
        return tuple(each if isinstance(each, bytes) else as_location(each) for each in self.stored)

    @property
    def files(self) -> list[Location]:
        return [source for source in self.sources if not isinstance(source, bytes)]

    def format(self, task: Task) -> str:
        """Of its outputs in a folder. An animation gives a PNG too, which then moves.

        The first bytes decide or, where those would take a request or empty a pipe, the name.
        """
        suffix = posixpath.splitext(self.name)[1].lower()
        named_like_video = suffix in VIDEO_SUFFIXES
        may_be_video = named_like_video or not self.scanned
        if task.format or not (may_be_video or task.keeps_jpeg):
            return task.file_format
        start = start_of(self.sources[0])
        if may_be_video and (is_video(start) if start else named_like_video):
            return task.video_format(self.name)
        is_jpeg = start.startswith(_JPEG_START) if start else suffix in _JPEG_SUFFIXES
        return "jpeg" if is_jpeg and task.keeps_jpeg else task.file_format


class PhotoFinder:
    """Finds the photos among `inputs`, for a run that writes into the folder `output`."""

    def __init__(
        self, inputs: Sequence[Input], output: Location | None, *, videos: bool = False
    ) -> None:
        self.omissions: list[Omission] = []
        self.bystanders: set[Hashable] = set()
        """The user's pictures in an output folder that lies in an input folder."""
        self._inputs = inputs
        suffixes = PictureSuffixes(*(VIDEO_SUFFIXES if videos else ()))
        self._scan = partial(scan, omitted=self.omissions.append, suffixes=suffixes)
        self._output_identity = output and output.identity()
        folders = [each for each in inputs if not isinstance(each, bytes) and each.is_folder()]
        self._roots = {folder.identity() for folder in folders}
        self._ledgers: dict[Location, tuple[Ledger, ...]] = {}
        if self._output_identity in self._roots:
            raise SettingError(
                f"{output}: is an input folder; write to another, such as a new subfolder"
            )

    def photos(self) -> list[Item]:
        """Each named file, and each picture in each named folder, once."""
        if not any(isinstance(each, bytes) or each.identity() for each in self._inputs):
            raise InputError(f"{self._inputs[0]!s}: No such file or directory")
        items: dict[Compact | bytes, Item] = {}
        for given in self._inputs:
            for item in self._items(given):
                photo = item.stored[0]
                key = os.path.abspath(photo) if isinstance(photo, str) else photo  # noqa: PTH100
                items.setdefault(key, item)
        return list(items.values())

    def _items(self, given: Input) -> Iterator[Item]:
        if isinstance(given, bytes) or not given.is_folder():
            yield Item.of(_name_of(given), given)
            return
        path = None
        for path in self._scan(given, self._passes_over):
            yield Item.of(name_within(given, path).as_posix(), path, scanned=True)
        if path is None:
            others = f" that can be read ({self.omissions[-1].path})" if self.omissions else ""
            unasked = scan(given, self._passes_over, lambda _: None, suffixes=VIDEO_SUFFIXES)
            others += "; --videos takes its videos" * (next(unasked, None) is not None)
            raise InputError(f"{given}: holds no pictures{others}")

    def photos_with_maps(self) -> list[Item]:
        images, maps = self._inputs
        if isinstance(images, bytes) or isinstance(maps, bytes):
            return [Item.of(_name_of(images), images, maps)]
        return [Item.of(*each) for each in pair_places(images, maps, skip=self._passes_over)]

    def _passes_over(self, found: Location) -> bool:
        """True of this run's output folder, and of each file that is an earlier run's output."""
        if self._output_identity and found.identity() == self._output_identity:
            self._set_aside(found)
            return True
        return self._is_output(found)

    def _is_output(self, found: Location) -> bool:
        """Must see a folder before its files. A folder that the user named is taken whole."""
        ledgers = self._ledgers.get(found.parent, ()) if self._ledgers else ()
        if not found.is_folder():
            return any(ledger.wrote(found) for ledger in ledgers)
        if found.identity() not in self._roots and (ledgers := ledgers + _ledger_in(found)):
            self._ledgers[found] = ledgers
        return False

    def _set_aside(self, output: Location) -> None:
        self._is_output(output)
        ledgers = self._ledgers.get(output, ())
        for file in self._scan(output, self._is_output_or_root):
            self.omissions.append(Omission(str(file), "lies in the output folder"))
            if not any(ledger.knows(file) for ledger in ledgers):
                self.bystanders.add(file.identity())

    def _is_output_or_root(self, found: Location) -> bool:
        return found.identity() in self._roots or self._is_output(found)


def _name_of(given: Input) -> str:
    return "stdin" if isinstance(given, bytes) else given.name


def _ledger_in(folder: Location) -> tuple[Ledger, ...]:
    with suppress(PopoutError, OSError):  # The scan names a folder that cannot be read.
        if (folder / FILE_NAME).is_file():
            return (Ledger(folder),)
    return ()


def check_inputs_survive(inputs: Iterable[Input], outputs: Iterable[Location]) -> None:
    """Refuses the whole batch if an output would replace an input."""
    read, piped = set(), None
    for each in inputs:
        if isinstance(each, bytes):
            piped = each
        else:
            read.add(each.identity())
    for file in outputs:
        if (found := file.identity()) is None:
            continue
        # A pipe does not tell which file fed it.
        if found in read or (piped and file.checksum() == checksum(piped)):
            raise SettingError(f"{file}: is an input, and would be overwritten")
