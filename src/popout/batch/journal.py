"""Where a ledger's lines lie: in a file that grows, or in pieces, since objects cannot grow."""

import io
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from popout.errors import PopoutError
from popout.io.atomic import write_atomically
from popout.io.folders import stamp
from popout.io.urls import Place, Url

FILE_NAME = ".popout-ledger"
_PIECES = ".popout-ledger-pieces"
_SECONDS_A_PIECE = 10


class FileJournal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def first_bytes(self, count: int) -> bytes:
        try:
            with (self._folder / FILE_NAME).open("rb") as file:
                return file.read(count)
        except OSError:
            return b""

    @contextmanager
    def earlier(self) -> Iterator[IO[bytes]]:
        with self._opened("rb") if stamp(self._folder / FILE_NAME) else io.BytesIO() as file:
            yield file

    def begin(self, heading: bytes) -> None:
        self.append(heading)

    def append(self, line: bytes) -> None:
        with self._opened("ab") as file:
            file.write(line)

    def flush(self) -> None:
        pass

    @contextmanager
    def _opened(self, mode: str) -> Iterator[IO[bytes]]:
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with (self._folder / FILE_NAME).open(mode) as file:
                yield file
        except OSError as error:
            raise PopoutError(f"{self._folder}: cannot be written: {error.strerror}") from error


class ObjectJournal:
    def __init__(self, folder: Url) -> None:
        self._folder = folder
        self._earlier: IO[bytes] | None = None
        self._lines: list[bytes] = []
        self._flushed = time.monotonic()

    def first_bytes(self, count: int) -> bytes:
        heading = self._folder / FILE_NAME
        return heading.read_bytes()[:count] if heading.is_file() else b""

    @contextmanager
    def earlier(self) -> Iterator[IO[bytes]]:
        if self._earlier is None:
            self._earlier = io.BytesIO()
            for piece in (self._folder / _PIECES).entries().values():
                self._earlier.write(piece.read_bytes())
        self._earlier.seek(0)
        yield self._earlier

    def begin(self, heading: bytes) -> None:
        if not (self._folder / FILE_NAME).is_file():
            write_atomically(self._folder / FILE_NAME, heading)

    def append(self, line: bytes) -> None:
        self._lines.append(line)
        if time.monotonic() - self._flushed > _SECONDS_A_PIECE:
            self.flush()

    def flush(self) -> None:
        lines, self._lines, self._flushed = self._lines, [], time.monotonic()
        if lines:
            write_atomically(self._folder / _PIECES / secrets.token_hex(8), b"".join(lines))


def journal_in(folder: Place) -> FileJournal | ObjectJournal:
    return ObjectJournal(folder) if isinstance(folder, Url) else FileJournal(folder)
