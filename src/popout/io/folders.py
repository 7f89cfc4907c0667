"""Finding the pictures in a folder."""

import logging
import posixpath
from collections.abc import Callable, Container, Hashable, Iterator
from typing import NamedTuple

from popout.errors import InputError
from popout.io.formats import PictureSuffixes
from popout.storage.location import AnyPath, as_location, identity

_LOOP = "a link that leads in a circle"


class Omission(NamedTuple):
    """Something that a scan left out, though it may be or hold a picture."""

    path: str
    cause: str
    is_failure: bool = False
    """Whether it could not be read, rather than being no photo."""


def _warn(omission: Omission) -> None:
    logging.getLogger(__name__).warning("%s: left out: %s", omission.path, omission.cause)


def scan(
    folder: AnyPath,
    skip: Callable[[AnyPath], bool] = lambda _: False,
    omitted: Callable[[Omission], None] = _warn,
    suffixes: Container[str] = (),
) -> Iterator[AnyPath]:
    """The visible pictures below `folder`, in name order, each folder's own files first.

    Pictures and subfolders for which `skip` is true are passed over. Links are followed, but not
    in circles. `omitted` is told of whatever else is left out; by default it logs a warning.
    With `suffixes`, it finds the files that have one of those instead.
    """
    pending: list[tuple[AnyPath, frozenset[Hashable]]] = [(folder, frozenset())]
    while pending:
        current, ancestors = pending.pop()
        if (own := identity(current)) in ancestors:
            omitted(Omission(str(current), _LOOP))
            continue
        try:
            entries = sorted(as_location(current).entries())
        except InputError as error:
            if not ancestors:
                raise
            omitted(Omission(str(current), str(error).removeprefix(f"{current}: "), True))
            continue
        subfolders = []
        for name, kind in entries:
            if name.startswith("."):
                continue
            if kind == "loop":
                omitted(Omission(str(current / name), _LOOP))
            elif kind == "folder":
                subfolders.append(current / name)
            elif posixpath.splitext(name)[1].lower() in (suffixes or PictureSuffixes()):
                if kind == "special":
                    omitted(Omission(str(current / name), "not a plain file"))
                elif not skip(path := current / name):
                    yield path
        lineage = ancestors | {own} - {None}
        pending += [(each, lineage) for each in reversed(subfolders) if not skip(each)]
