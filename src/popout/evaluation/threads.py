"""Scoring on threads."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from popout.networks.hardware import Hardware
from popout.prefetch import prefetch

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_THREAD = 4


def in_order(
    job: Callable[[Item], Result], items: Iterable[Item], threads: int | None
) -> Generator[Result, None, None]:
    """Like an executor's `map`, but it works only a few items ahead, so results cannot pile up."""
    workers = Hardware.claimed(threads=threads).threads
    pool = ThreadPoolExecutor(workers)
    futures = (pool.submit(job, item) for item in items)
    try:
        for future in prefetch(futures, lambda: _AHEAD_PER_THREAD * workers):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
