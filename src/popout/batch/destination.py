"""What `-o` means: nothing, standard output, one file or a folder."""

import os
from collections.abc import Container, Hashable
from dataclasses import dataclass
from typing import Literal

from popout.batch.jobs import PIPE
from popout.errors import SettingError
from popout.io.formats import extensions
from popout.io.output_formats import FORMATS, VIDEO_SUFFIXES, format_named, format_of
from popout.storage.local import LocalPath
from popout.storage.location import Location, parse_location
from popout.storage.writing import Output


@dataclass(frozen=True)
class Destination:
    kind: Literal["nowhere", "pipe", "file", "folder"]
    path: Location
    format: str | None
    """None if neither `--format` nor a file's name tells it."""

    @classmethod
    def of(cls, output: str | None, format: str | None, *, one_photo: bool) -> "Destination":
        asked = None if format is None else format_named(format)
        if output == "":
            raise SettingError("-o is empty")
        if output is None or output == PIPE:
            if output == PIPE and not one_photo:
                raise SettingError("-o - takes one photo, not several or a folder")
            return cls("nowhere" if output is None else "pipe", LocalPath(), asked)
        path = parse_location(output)
        if path.is_web:
            raise SettingError(f"{path}: a web address can only be read")
        if output.endswith(("/", os.sep)) or path.is_folder() or not path.suffix:
            return cls("folder", path, asked)
        if not one_photo:
            if path.suffix.lower() in (*extensions(), *VIDEO_SUFFIXES):
                raise SettingError(f"{path}: several photos or a folder need a folder for -o")
            return cls("folder", path, asked)
        try:
            named = format_of(path.name)
        except SettingError as error:
            raise SettingError(f"{path}: {error} (end a folder's name with /)") from None
        if asked not in (None, named):
            raise SettingError(f"{path}: the extension contradicts --format {format}")
        return cls("file", path, named)

    @property
    def folder(self) -> Location | None:
        return self.path if self.kind == "folder" else None

    def ledger_folder(self, tags: tuple[str, ...]) -> Location | None:
        """Where popout chooses names, and so must note what it writes."""
        return self.path.parent if self.kind == "file" and len(tags) > 1 else self.folder

    def files(self, stem: str, tags: tuple[str, ...], format: str) -> tuple[Location, ...]:
        """`stem` and `format` give a job's names within a folder."""
        if self.kind == "pipe" and len(tags) > 1:
            raise SettingError("-o - takes one picture: give one --aspect, and no --split")
        if self.kind == "folder":
            return tuple(self.path / f"{stem}{tag}.{FORMATS[format].extension}" for tag in tags)
        if self.kind != "file":
            return ()
        if len(tags) == 1:
            return (self.path,)
        return tuple(self.path.with_name(self.path.stem + tag + self.path.suffix) for tag in tags)

    def outputs(
        self,
        stem: str,
        tags: tuple[str, ...],
        format: str,
        *,
        force: bool,
        bystanders: Container[Hashable],
    ) -> tuple[Output, ...] | None:
        """As `Job` takes them. Not even `force` replaces the files that are `bystanders`."""
        if self.kind == "pipe":
            return None
        if self.kind == "file" and len(tags) == 1:
            return (Output(self.path, "anything" if force else "writable", follow_link=True),)
        return tuple(
            Output(file, "nothing")
            if bystanders and file.identity() in bystanders
            else Output(file, "anything" if force else "own")
            for file in self.files(stem, tags, format)
        )
