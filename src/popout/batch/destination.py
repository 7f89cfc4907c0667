"""What `-o` means: nothing, standard output, one file or a folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from popout.batch.jobs import PIPE
from popout.errors import SettingError
from popout.io.encode import EXTENSIONS, format_named, format_of
from popout.io.folders import is_folder
from popout.io.formats import extensions
from popout.io.urls import Place, Url, located, place


@dataclass(frozen=True)
class Destination:
    kind: Literal["nowhere", "pipe", "file", "folder"]
    path: Place
    format: str

    @classmethod
    def of(cls, output: str | None, format: str | None, *, one_photo: bool) -> "Destination":
        asked = None if format is None else format_named(format)
        if output == "":
            raise SettingError("-o is empty")
        if output is None or output == PIPE:
            if output == PIPE and not one_photo:
                raise SettingError("-o - takes one photo, not several or a folder")
            return cls("nowhere" if output is None else "pipe", Path(), asked or "png")
        path = place(located(output))
        if isinstance(path, Url) and path.is_web:
            raise SettingError(f"{path}: a web address can only be read")
        if output.endswith(("/", os.sep)) or is_folder(path) or not path.suffix:
            return cls("folder", path, asked or "png")
        if not one_photo:
            if path.suffix.lower() in extensions():
                raise SettingError(f"{path}: several photos or a folder need a folder for -o")
            return cls("folder", path, asked or "png")
        try:
            named = format_of(Path(path.name))
        except SettingError as error:
            raise SettingError(f"{path}: {error} (end a folder's name with /)") from None
        if asked not in (None, named):
            raise SettingError(f"{path}: the extension contradicts --format {format}")
        return cls("file", path, named)

    @property
    def folder(self) -> Place | None:
        return self.path if self.kind == "folder" else None

    def paths(self, stem: str, tags: tuple[str, ...]) -> tuple[Place, ...] | None:
        """The outputs of a job, as `Job` takes them. `stem` is its name within a folder."""
        if self.kind == "nowhere":
            return ()
        if self.kind == "pipe":
            if len(tags) > 1:
                raise SettingError("-o - takes one picture: give one --aspect")
            return None
        if self.kind == "folder":
            return tuple(self.path / f"{stem}{tag}.{EXTENSIONS[self.format]}" for tag in tags)
        if len(tags) == 1:
            return (self.path,)
        return tuple(self.path.with_name(self.path.stem + tag + self.path.suffix) for tag in tags)
