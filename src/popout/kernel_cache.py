"""Compiled kernels on disk.

Numba's own cache fails on a damaged file or a full disk, ignores a folder that it cannot write,
and can pair a signature with another's code when two processes write its index at once. It also
loads the whole compiler before it reads a file, which takes a quarter of a one-photo run.
"""

import hashlib
import logging
import os
import pickle
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numba
from numba.core import serialize
from numba.core.base import BaseContext
from numba.core.caching import NullCache
from numba.core.codegen import Codegen
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

_DIGEST_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger(__name__)


class KernelCache(NullCache):  # type: ignore[misc]
    """A file for each signature, with a checksum. A bad file or disk costs only a compilation."""

    def __init__(self, function: Callable[..., object], code: bytes, options: object) -> None:
        self._name = function.__name__
        self._source = Path(function.__code__.co_filename)
        source = hashlib.sha256(code).hexdigest()
        self._version = (function.__module__, source, options, sys.version, numba.__version__)

    def _paths(self, signature: object, codegen: Codegen) -> Iterator[Path]:
        key = repr((self._version, signature, codegen.magic_tuple(), numba.config.BOUNDSCHECK))
        name = f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:24]}.kernel"
        return (folder / name for folder in _folders(self._source))

    def load_overload(self, signature: object, context: BaseContext) -> CompileResult | None:
        for path in self._paths(signature, context.codegen()):
            with suppress(OSError):
                stored = path.read_bytes()
                checksum, code = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
                if checksum == hashlib.sha256(code).digest():
                    rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(code))
        _log.info("compiling its loops for this machine; a first run takes some seconds")
        return None

    def save_overload(self, signature: object, compiled: CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        code = serialize.dumps(compiled._reduce())
        for path in self._paths(signature, compiled.codegen):
            with suppress(OSError):
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(hashlib.sha256(code).digest() + code)
                return
        _log.info("found no folder to keep them in, so every run compiles; set NUMBA_CACHE_DIR")


def _folders(source: Path) -> Iterator[Path]:
    """Where kernels are kept, best first."""
    if numba.config.CACHE_DIR:
        yield from _private(lambda: numba.config.CACHE_DIR)
    else:
        # Whoever can write here can change the package's bytecode as well.
        yield source.parent / "__pycache__"
        yield from _private(user_cache_dir)
    yield from _private(tempfile.gettempdir)


def _private(parent: Callable[[], str]) -> Iterator[Path]:
    """This user's folder in `parent`, if it can be made and nobody else can change it."""
    user = 0 if sys.platform == "win32" else os.geteuid()
    try:
        base = Path(parent()).resolve()
        base.mkdir(0o700, parents=True, exist_ok=True)
        folder = base / f"popout-{user}"
        folder.mkdir(0o700, exist_ok=True)
        own, above = folder.lstat(), [path.stat() for path in folder.parents]
    except OSError:
        return
    if sys.platform == "win32" or (
        stat.S_ISDIR(own.st_mode)
        and own.st_uid == user
        and not own.st_mode & 0o077
        and all(_keeps_entries(status, user) for status in above)
    ):
        yield folder


def _keeps_entries(folder: os.stat_result, user: int) -> bool:
    """Whether no other user can swap what `user` has put into this folder."""
    shared = folder.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return folder.st_uid in (0, user) and (not shared or bool(folder.st_mode & stat.S_ISVTX))
