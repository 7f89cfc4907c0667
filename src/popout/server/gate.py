"""What every request passes before its body is read, and every answer on its way out."""

import asyncio
from contextlib import ExitStack, suppress
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from popout.server.connections import Pace
from popout.server.failures import refusal
from popout.server.origins import refuse_other_sites
from popout.server.settings import Settings
from popout.server.uploads import LimitedUpload
from popout.server.workers import Workers

DOCS = "/docs"
_POLICY = "img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'; default-src 'self'"
_CHUNK_BYTES = 1 << 16
_MOST_BYTES_IN_MEMORY = 1 << 20


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, workers: Workers) -> None:
        self._app, self._settings, self._workers = app, settings, workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = scope["state"]["connection"]
        with connection.in_use():
            try:
                await self._serve(scope, receive, send)
            except (TimeoutError, asyncio.CancelledError):  # A slow reader, or the server stops.
                await connection.hang_up()

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        pace = scope["state"]["pace"] = Pace()
        headers, answer = Headers(scope=scope), _Answer(send, pace, scope["path"])
        upload = LimitedUpload(receive, self._settings, pace)
        try:
            refuse_other_sites(headers, self._settings)
            if scope["method"] == "POST":
                upload.announce(headers)
                async with self._workers.place(pace):
                    await answer.of_finished(self._app, scope, upload)
            else:
                await self._app(scope, receive, answer.send)
        except HTTPException as error:
            await refusal(error)(scope, receive, answer.send)
        if scope["method"] == "POST":
            # Hanging up on a client that is still sending would lose it the answer.
            await upload.discard_rest()
        await pace.wait(send({"type": "http.response.body"}))


class _Answer:
    """Sends only as fast as the client reads, and leaves the answer open at its end."""

    def __init__(self, send: Send, pace: Pace, path: str) -> None:
        self._send, self._pace, self._path = send, pace, path

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            _add_policy(MutableHeaders(scope=message), self._path)
        else:
            message["more_body"] = True
        await self._pace.wait(self._send(message))
        self._pace.moved(len(message.get("body", b"")))

    async def of_finished(self, app: ASGIApp, scope: Scope, receive: Receive) -> None:
        """Lets `app` end first, so that it frees the upload and the result."""
        start: Message = {}
        bodies: list[IO[bytes]] = []
        with ExitStack() as files:

            async def hold(message: Message) -> None:
                if message["type"] == "http.response.start":
                    start.update(message)
                else:
                    bodies.append(files.enter_context(await _spooled(message.get("body", b""))))

            await app(scope, receive, hold)
            await self.send(start)
            for body in bodies:
                while chunk := body.read(_CHUNK_BYTES):
                    await self.send({"type": "http.response.body", "body": chunk})
                    # Lets uvicorn hear if the client has left, or each chunk would be a warning.
                    await asyncio.sleep(0)


async def _spooled(content: bytes) -> IO[bytes]:
    if len(content) > _MOST_BYTES_IN_MEMORY:
        with suppress(OSError):  # With no room on disk, the queue still bounds the memory.
            return await asyncio.to_thread(_temporary_file, content)
    return BytesIO(content)


def _temporary_file(content: bytes) -> IO[bytes]:
    with ExitStack() as on_error:
        file = on_error.enter_context(TemporaryFile())
        file.write(content)
        file.seek(0)
        on_error.pop_all()
    return file


def _add_policy(headers: MutableHeaders, path: str) -> None:
    # Swagger UI starts from a script within its page.
    headers["Content-Security-Policy"] = _POLICY + (" 'unsafe-inline'" if path == DOCS else "")
    headers["X-Content-Type-Options"] = "nosniff"
    # Or after an upgrade a browser would mix the page's old modules with new ones.
    headers["Cache-Control"] = "no-cache"
