"""The standard streams: their encoding, and messages and progress on standard error."""

import io
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from popout.io.text import printable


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


@contextmanager
def progress(description: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each item. The bar shows only on a terminal."""
    if not sys.stderr.isatty() or total == 1:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (description, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    with Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)
