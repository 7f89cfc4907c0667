"""Telling the user why a command waits."""

import logging

from popout.cli.terminal import complain


class _SayOnce(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            complain(message)


def announce_compiling() -> None:
    log = logging.getLogger("popout.kernel_cache")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_SayOnce()], False
