"""Reporting progress without knowing how it is shown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Item = TypeVar("Item")
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
"""Given a step's name and its number of items, gives a function to call after each item."""
OnFrame = Callable[[str, int, int], None]
"""Is told a step of the work on a clip, the frames done and their total. Raising stops it."""


def unwatched(step: str, done: int, total: int) -> None:
    pass


def silent(step: str, total: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def tracked(items: Sequence[Item], step: str, progress: Progress) -> Iterator[Item]:
    if items:
        with progress(step, len(items)) as advance:
            for item in items:
                yield item
                advance()
