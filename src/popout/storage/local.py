"""Files on a disk, written so that a final name never holds a part of one."""

import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from popout.errors import InputError, PopoutError
from popout.storage.entries import Content, Entry, Stamp, checksum, temporary_name

WINDOWS = os.name == "nt"
# Forbidden characters, a dot or space that ends a folder's name, and the names of devices.
_NOT_ON_WINDOWS = re.compile(
    r'[\\:*?"<>|\x00-\x1f]|[. ](?=/)|(?<![^/])(?=(con|prn|aux|nul|com\d|lpt\d)([./]|$))', re.I
)

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # Before Python 3.12, `Path` itself cannot be a base.


class LocalPath(_Path):
    """A `Path` with the methods of a `Location`."""

    __slots__ = ()
    can_append = True
    is_web = False

    def _status(self) -> os.stat_result | None:
        try:
            return self.stat()
        except OSError:
            return None

    def is_folder(self) -> bool:
        status = self._status()
        return status is not None and stat.S_ISDIR(status.st_mode)

    def is_pipe(self) -> bool:
        status = self._status()
        return status is not None and stat.S_ISFIFO(status.st_mode)

    def is_read_only(self) -> bool:
        """Its owner's word counts even for root, whom `os.access` lets write anything."""
        status = self._status()
        return status is not None and not (status.st_mode & 0o222 and os.access(self, os.W_OK))

    def stamp(self) -> Stamp | None:
        """None if there is no such file."""
        status = self._status()
        return status and _stamp_of(status)

    def address(self) -> str:
        """The same for all spellings of one name, whether or not there is such a file."""
        return os.path.realpath(self)

    def identity(self) -> Hashable | None:
        """The same for all names of one file, links included. None if there is no such file."""
        status = self._status()
        if status and not status.st_ino:  # Some network drives number no file.
            return os.path.normcase(self.address())
        return status and status.st_dev << 128 | status.st_ino

    def checksum(self, *, large: bool = False) -> str | None:
        """Of the content. None if the name is free, and empty if it is no readable plain file."""
        if not os.path.lexists(self):
            return None
        with suppress(OSError):
            if self.is_file():
                with self.open("rb") as file:
                    return checksum(file)
        return ""

    def afresh(self) -> Self:
        """Nothing is remembered of a local file."""
        return self

    def followed(self) -> "LocalPath":
        """The file that a link leads to, or else this one."""
        return LocalPath(self.address()) if os.path.islink(self) else self  # noqa: PTH114

    def legal_name(self, name: str) -> str:
        """A relative name with forward slashes, changed so that it can only lie in this folder."""
        return _NOT_ON_WINDOWS.sub("_", name) if WINDOWS else name

    def entries(self) -> list[Entry]:
        try:
            with os.scandir(self) as found:
                return [_entry_of(each) for each in found]
        except OSError as error:
            raise InputError(f"{self}: {error.strerror}") from error

    def make_folder(self) -> None:
        """With its parents. `mkdir` would recurse, and so fail on a deep tree."""
        missing, folder = [], self
        while folder != folder.parent and not folder.is_folder():
            missing.append(folder)
            folder = folder.parent
        for folder in reversed(missing):
            folder.mkdir(exist_ok=True)

    def scratch_file(self) -> AbstractContextManager[BinaryIO]:
        """For what will be written here. It is on this disk, since /tmp may be small or in RAM."""
        folder = next(filter(LocalPath.is_folder, self.followed().absolute().parents))
        return scratch_file(folder, stands_for=self)

    def write(self, content: Content, *, replace: bool = True) -> Stamp | None:
        """The stamp of these very bytes. Without `replace`, may raise `FileExistsError`."""
        with self.replacement(replace=replace) as file:
            if isinstance(content, bytes):
                file.write(content)
            else:
                content.seek(0)
                shutil.copyfileobj(content, file)
            _finish(file)
            return _stamp_of(Path(file.name).stat())

    @contextmanager
    def replacement(self, *, replace: bool = True) -> Iterator[BinaryIO]:
        """A new file that takes this name, and the old file's mode, when the block ends well."""
        unfinished, old = self.parent / temporary_name(), self._status()
        try:
            if old and not stat.S_ISREG(old.st_mode):
                raise PopoutError(f"{self}: cannot be written: it exists and is not a plain file")
            self.parent.make_folder()
            with unfinished.open("xb") as file:
                if old:
                    with suppress(OSError):  # Not every disk has modes.
                        unfinished.chmod(stat.S_IMODE(old.st_mode) & 0o777 | stat.S_IWUSR)
                yield file
                _finish(file)
            if old and WINDOWS:
                self.chmod(stat.S_IWRITE)  # Or a read-only file could not be replaced.
            if replace or not _linked(unfinished, self):
                unfinished.replace(self)
        except OSError as error:
            if isinstance(error, FileExistsError) and not replace and os.path.lexists(self):
                raise
            raise not_written(self, error) from error
        finally:
            with suppress(OSError):
                unfinished.unlink()


def not_written(file: object, error: OSError) -> PopoutError:
    return PopoutError(f"{file}: cannot be written: {error.strerror or error}")


@contextmanager
def scratch_file(
    folder: Path | None = None, stands_for: object = "a temporary file"
) -> Iterator[BinaryIO]:
    """A file that the system removes however the process ends."""
    try:
        with tempfile.TemporaryFile(prefix=".popout-", dir=folder) as file:
            yield file
    except OSError as error:
        raise not_written(stands_for, error) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For libraries that need a file's name."""
    try:
        with tempfile.TemporaryDirectory(prefix="popout-") as folder:
            yield Path(folder)
    except OSError as error:
        raise not_written("a temporary file", error) from error


def _stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _entry_of(found: os.DirEntry[str]) -> Entry:
    try:
        if found.is_dir():
            return Entry(found.name, "folder")
        plain = found.is_file() or stat.S_ISREG(found.stat().st_mode)
        return Entry(found.name, "file" if plain else "special")
    except OSError as error:  # A broken link counts as a file: reading it will tell the cause.
        return Entry(found.name, "loop" if error.errno == errno.ELOOP else "file")


def _finish(file: BinaryIO) -> None:
    if not file.closed:
        file.flush()
        os.fsync(file.fileno())
        file.close()


def _linked(file: Path, name: Path) -> bool:
    """Unlike a rename, a link takes only a name that is free. False on a disk without links."""
    try:
        os.link(file, name)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True
