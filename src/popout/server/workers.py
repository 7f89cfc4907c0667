"""The threads that work on photos, and the bounded queue before them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from fastapi import HTTPException
from starlette.requests import ClientDisconnect

from popout.server.connections import Pace

Result = TypeVar("Result")

RETRY_AFTER_SECONDS = 1
PATIENCE_SECONDS = 2.0


def queue_is_full() -> HTTPException:
    return HTTPException(
        503, "the queue is full; try again", {"Retry-After": str(RETRY_AFTER_SECONDS)}
    )


class Workers:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, jobs: int, queue: int) -> None:
        self._pool = ThreadPoolExecutor(jobs, "popout")
        self._places = jobs + queue
        self._holders: set[Pace] = set()
        self._unfinished: set[Future[Any]] = set()
        self._loads: dict[str, Future[None]] = {}

    @property
    def busy(self) -> bool:
        return any(job.running() for job in self._unfinished.copy())

    @asynccontextmanager
    async def place(self, pace: Pace) -> AsyncIterator[None]:
        """Held from before the upload until the answer is sent, which bounds memory and disk."""
        if not self._make_room():
            # One that lags a little now either catches up or loses its place.
            if lag := max(holder.lag for holder in self._holders):
                await asyncio.sleep(PATIENCE_SECONDS - lag + 0.05)
            if not self._make_room():
                raise queue_is_full()
        self._holders.add(pace)
        try:
            yield
        finally:
            self._holders.discard(pace)

    def _make_room(self) -> bool:
        """A full queue gives up on the request that lags most, if that is past our patience."""
        if len(self._holders) >= self._places:
            slowest = max(self._holders, key=lambda holder: holder.lag)
            if slowest.lag < PATIENCE_SECONDS:
                return False
            slowest.give_up()
            self._holders.remove(slowest)
        return True

    async def load(self, name: str, load: Callable[[], object], pace: Pace) -> None:
        """Runs `load` until it has once succeeded. It may download, so it takes no worker."""
        future = self._loads.get(name)
        if future is None or (future.done() and future.exception()):
            future = self._loads[name] = _in_background(load)
        elif future.done():
            return
        try:
            await pace.wait(asyncio.wrap_future(future), may_stall=True)
        except TimeoutError:
            raise queue_is_full() from None

    async def run(self, work: Callable[[], Result], client_leaves: Awaitable[object]) -> Result:
        """The result of `work`, which is dropped if the client leaves before it starts."""
        job = self._pool.submit(work)
        done, left = asyncio.wrap_future(job), asyncio.ensure_future(client_leaves)
        either: list[asyncio.Future[Any]] = [done, left]
        self._unfinished.add(job)
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if job.cancel():
                raise ClientDisconnect
            return await done
        finally:
            left.cancel()
            if job.cancel() or job.done():
                self._unfinished.remove(job)


def _in_background(work: Callable[[], object]) -> Future[None]:
    """On a thread that, unlike an executor's, does not keep the process from ending."""
    future: Future[None] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            work()
        except Exception as error:
            future.set_exception(error)
        else:
            future.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    return future
