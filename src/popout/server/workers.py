"""The threads that work on photos, and the bounded queue before them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from fastapi import HTTPException
from starlette.requests import ClientDisconnect

Result = TypeVar("Result")

RETRY_AFTER_SECONDS = 1


class Workers:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, jobs: int, queue: int) -> None:
        self._pool = ThreadPoolExecutor(jobs, "popout")
        self._free_places = jobs + queue

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held from before the upload until the answer is sent, which bounds memory and disk."""
        if not self._free_places:
            raise HTTPException(
                503, "the queue is full; try again", {"Retry-After": str(RETRY_AFTER_SECONDS)}
            )
        self._free_places -= 1
        try:
            yield
        finally:
            self._free_places += 1

    async def run(self, work: Callable[[], Result], client_leaves: Awaitable[object]) -> Result:
        """The result of `work`, which is dropped if the client leaves before it starts."""
        job = self._pool.submit(work)
        done, left = asyncio.wrap_future(job), asyncio.ensure_future(client_leaves)
        either: list[asyncio.Future[Any]] = [done, left]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            left.cancel()
        if job.cancel():
            raise ClientDisconnect
        return await done
