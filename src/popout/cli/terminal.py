"""The standard streams: their encoding, and messages and progress on standard error."""

import io
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import count
from typing import TYPE_CHECKING

from popout.io.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


def prepare_streams() -> None:
    """What is redirected is UTF-8 on every platform, and a terminal escapes what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    say(f"popout: {message}")


class _SayOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            complain(message)


def show_notices() -> None:
    """The library only logs that it is compiling, or that a scan left something out."""
    for name in ("popout.kernel_cache", "popout.io.folders"):
        log = logging.getLogger(name)
        log.setLevel(logging.INFO)
        log.handlers, log.propagate = [_SayOnce()], False


class Bars:
    """Progress bars, which any thread may move. They show only on a terminal, and until closed."""

    def __init__(self) -> None:
        self._shown, self._lock = sys.stderr.isatty(), threading.Lock()
        self._display: Progress | None = None
        self._rows: dict[str, TaskID] = {}

    def show(self, name: str, done: int, total: int | None, label: str | None = None) -> None:
        with self._lock:
            if not self._shown or total == 1:
                return
            self._display = self._display or _started_display()
            text = printable(label or name)
            if name not in self._rows:
                self._rows[name] = self._display.add_task(text, total=total)
            self._display.update(self._rows[name], description=text, completed=done)

    def show_frames(self, name: str, step: str, done: int, total: int) -> None:
        """A clip's bar goes with its last frame, since its record may have to wait its turn."""
        if done + 1 < total:
            self.show(f"/{name}", done, total, f"{os.path.basename(name)}: {step} frames")  # noqa: PTH119
        else:
            self.remove_frames(name)

    def remove_frames(self, name: str) -> None:
        with self._lock:
            if self._display and f"/{name}" in self._rows:
                self._display.remove_task(self._rows.pop(f"/{name}"))

    def close(self) -> None:
        with self._lock:
            self._shown = False
            if self._display:
                self._display.stop()


def _started_display() -> "Progress":
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        MofNCompleteColumn,
        Progress,
        TextColumn,
        TimeRemainingColumn,
    )

    label = TextColumn("{task.description}", markup=False)
    display = Progress(
        *(label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left"),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    )
    display.start()
    return display


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each item."""
    with closing(Bars()) as bars:
        done = count(1)
        bars.show(description, 0, total)
        yield lambda: bars.show(description, next(done), total)
