"""The one rule for writing, on disks and behind URLs, here and on a cluster's workers.

- Under a name that popout chose, it replaces a file only if it wrote those very bytes, from that
  same photo: `write_outputs`.
- A picture or report that the user named outright is replaced as `cp` would replace it, unless it
  is read-only: `check_named_file`, and then `named_file` or `write_named_file`.
  Nor does `--coco` replace labels that something else made or changed.
- A model is replaced only by an extension of itself: `claimed_model`.

`--force` lifts all three, but never lets an input be replaced.
"""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

from popout.errors import PopoutError, SettingError
from popout.storage.entries import Content, Stamp, checksum, length_of
from popout.storage.local import LocalPath
from popout.storage.location import Location, identity


class Receipt(NamedTuple):
    """What popout once wrote under a name."""

    content: str | Stamp
    """Its checksum, or in a ledger of the first format only its size and version."""
    photo: Collection[str] | None
    """The marks of its photo. None if that is known to be the photo in hand."""


class Written(NamedTuple):
    checksum: str
    stamp: Stamp | None
    """None if the store cannot vouch that the stamp is that of these bytes."""


@dataclass(frozen=True)
class Output:
    """Where a picture goes, and what may be replaced there."""

    location: Location
    replaces: Literal["nothing", "own", "writable", "anything"] = "own"
    receipts: tuple[Receipt, ...] = ()
    follow_link: bool = False


def write_outputs(
    outputs: Sequence[Output], contents: Sequence[Content], photo: Collection[str]
) -> list[Written]:
    """Writes a photo's pictures, or none if one may not be written. `photo` holds its marks."""
    sums = [checksum(content) for content in contents]
    large = not all(isinstance(content, bytes) for content in contents)
    actions = [_action(*each, photo, large) for each in zip(outputs, sums, strict=True)]
    written = []
    for output, content, new, action in zip(outputs, contents, sums, actions, strict=True):
        try:
            stamp = _carried_out(action, output, content)
        except FileExistsError:  # Another run has just taken the name.
            stamp = _carried_out(_action(output, new, photo, large), output, content)
        written.append(Written(new, stamp if stamp and stamp[0] == length_of(content) else None))
    return written


def check_outputs(outputs: Sequence[Output], photo: Collection[str]) -> None:
    """Raises now what `write_outputs` would raise after the long work on a clip."""
    for output in outputs:
        _action(output, None, photo, large=True)


_Action = Literal["create", "replace", "keep"]


def _action(output: Output, new: str | None, photo: Collection[str], large: bool) -> _Action:
    file = output.location.afresh()
    if output.replaces == "anything":
        return "replace"
    if output.replaces != "writable":
        old = file.checksum(large=large)
        if old is None:
            return "create"
        if old == new:  # As after a run that was stopped before it could note what it wrote.
            return "keep"
        if output.replaces == "nothing":
            raise PopoutError(f"{file} is a picture in an input folder; write to another folder")
        if cause := _why_not_own(file, old, output.receipts, photo):
            raise PopoutError(f"{file} {cause}; --force replaces it")
    if file.is_read_only():
        raise PopoutError(f"{file} is read-only; --force replaces it")
    return "replace"


def _why_not_own(
    file: Location, content: str, receipts: Sequence[Receipt], photo: Collection[str]
) -> str | None:
    if not receipts:
        return "exists, and popout has no record of writing it"
    matching = [receipt for receipt in receipts if receipt.content == content]
    if not matching:
        version = (file.stamp() or ())[:2]
        matching = [receipt for receipt in receipts if receipt.content == version]
    if not matching:
        return "was changed after popout wrote it"
    if any(receipt.photo is None or {*receipt.photo} & {*photo} for receipt in matching):
        return None
    return "is not known to come from this photo"


def _carried_out(action: _Action, output: Output, content: Content) -> Stamp | None:
    if action == "keep":
        return output.location.afresh().stamp()
    file = output.location.followed() if output.follow_link else output.location
    return file.write(content, replace=action == "replace")


def check_named_file(path: Path, option: str, *, force: bool = False) -> None:
    """Raises now, not after a long run, unless the file given as `option` may be written."""
    file = LocalPath(path).followed()
    try:
        nearest = next(filter(_exists, [file, *file.absolute().parents]))
    except OSError as error:
        raise SettingError(f"{path}: {option} cannot write there: {error.strerror}") from error
    if nearest == file and not file.is_file():
        raise SettingError(f"{path}: {option} needs a plain file, not a folder or a device")
    if file.is_read_only() and not force:
        raise SettingError(f"{path}: is read-only, so {option} does not replace it")
    folder = file.absolute().parent if nearest == file else nearest
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise SettingError(f"{path}: {option} cannot write there: {folder} is no writable folder")


def _exists(path: Path) -> bool:
    """From Python 3.14 on, `Path.exists` hides errors such as a name that is too long."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def named_file(path: str | os.PathLike[str]) -> AbstractContextManager[BinaryIO]:
    """A new file that replaces `path`, or what it links to, when the block ends without error."""
    return LocalPath(path).followed().replacement()


def write_named_file(path: str | os.PathLike[str], content: bytes) -> None:
    with named_file(path) as file:
        file.write(content)


@contextmanager
def claimed_model(
    path: Path,
    *,
    add: Path | None = None,
    force: bool = False,
    tell: Callable[[str], None] = lambda _: None,
) -> Iterator[None]:
    """Makes `path` this process's to write. Read `add`, learn and save within the block.

    Raises `SettingError` if a file is there and `add` is not that file, unless `force`. A second
    process waits its turn, and `tell` is told so.
    """
    check_named_file(path, "-o", force=force)
    file = LocalPath(path).followed()
    with _locked(file, lambda: tell(f"Waiting for another run that is writing {path}")):
        size = (file.stamp() or [0])[0]
        if size and not force and not (add and identity(add) == file.identity()):
            raise SettingError(f"{path}: exists; --add {path} extends it, and --force replaces it")
        yield


@contextmanager
def _locked(file: LocalPath, waiting: Callable[[], None]) -> Iterator[None]:
    """Through a hidden file beside it, which each holder removes before it lets go."""
    from filelock import FileLock, Timeout

    name = file.with_name(f".{file.name[:50]}.lock")
    lock, told = FileLock(name), False
    try:
        file.parent.make_folder()
        while not lock.is_locked:
            with name.open("ab") as before, suppress(Timeout):
                lock.acquire(timeout=1)
                if not _still_names(name, before):
                    lock.release()  # A lock on a removed file keeps nobody out.
            if not (lock.is_locked or told):
                waiting()
                told = True
    except OSError as error:
        raise PopoutError(f"{file}: cannot be locked: {error.strerror}") from error
    try:
        yield
    finally:
        with suppress(OSError):
            name.unlink()
        lock.release()


def _still_names(name: Path, file: BinaryIO) -> bool:
    try:
        return os.path.samestat(os.fstat(file.fileno()), name.stat())
    except FileNotFoundError:
        return False
