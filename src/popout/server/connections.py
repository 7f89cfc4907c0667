"""Clients' connections, and the limits on how long the server waits for them."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any, TypeVar

from uvicorn.protocols.http.h11_impl import H11Protocol

Result = TypeVar("Result")

STALL_SECONDS = 30.0
IDLE_SECONDS = 30.0
"""How long a connection may go without a whole request."""
SLOW_BYTES_PER_SECOND = 64_000


class Connection(H11Protocol):
    """uvicorn's protocol, which alone would wait for ever for a request or for a reader.

    A request finds its own in `scope["state"]["connection"]`.
    """

    def __init__(self, *, app_state: dict[str, Any], **arguments: Any) -> None:  # noqa: ANN401
        super().__init__(app_state={**app_state, "connection": self}, **arguments)
        self._open_requests = 0
        self._idle_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_idle_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._restart_idle_timer()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        self._open_requests += 1
        self._restart_idle_timer()
        try:
            yield
        finally:
            self._open_requests -= 1
            self._restart_idle_timer()

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self in self.connections and not self._open_requests:
            self._idle_timer = self.loop.call_later(IDLE_SECONDS, self.transport.abort)

    async def hang_up(self) -> None:
        """Drops what is unsent. Closing would keep it until the client has read it."""
        self.transport.abort()
        await asyncio.sleep(0)  # uvicorn hears of it in the loop's next turn.


class Pace:
    """How long one request has kept the server waiting, less what its bytes make up for."""

    def __init__(self) -> None:
        self._lag, self._since = 0.0, 0.0
        self._timeout: asyncio.Timeout | None = None
        self._given_up = False

    @property
    def lag(self) -> float:
        """In seconds. It is 0 unless the server is waiting now."""
        return self._lag + monotonic() - self._since if self._timeout else 0.0

    async def wait(self, step: Awaitable[Result], *, may_stall: bool = False) -> Result:
        """Raises `TimeoutError` on `give_up`, or after `STALL_SECONDS`.

        A step that `may_stall` is not the client's doing: it has no limit, and leaves no lag.
        """
        self._since, self._given_up = monotonic(), False
        try:
            async with asyncio.timeout(None if may_stall else STALL_SECONDS) as self._timeout:
                result = await step
        finally:
            self._lag, self._timeout = 0.0 if may_stall else self.lag, None
        if self._given_up:  # The step ended in the same turn of the loop.
            raise TimeoutError
        return result

    def moved(self, byte_count: int) -> None:
        # A quick start earns no credit, or it would pay for a trickle that follows.
        self._lag = max(0.0, self._lag - byte_count / SLOW_BYTES_PER_SECOND)

    def give_up(self) -> None:
        self._given_up = True
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(0)
