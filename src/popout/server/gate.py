"""What every request passes before its body is read, and every answer on its way out."""

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from popout.server.failures import refusal
from popout.server.origins import refuse_other_sites
from popout.server.settings import Settings
from popout.server.uploads import LimitedUpload
from popout.server.workers import Workers

DOCS = "/docs"
_POLICY = "img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'; default-src 'self'"


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings, workers: Workers) -> None:
        self._app, self._settings, self._workers = app, settings, workers

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, upload = Headers(scope=scope), LimitedUpload(receive, self._settings)

        async def send_and_stay(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_policy(MutableHeaders(scope=message), scope["path"])
            else:
                message["more_body"] = True
            await send(message)

        try:
            refuse_other_sites(headers, self._settings.host_names)
            if scope["method"] == "POST":
                upload.announce(headers)
                with self._workers.place():
                    await self._app(scope, upload, send_and_stay)
            else:
                await self._app(scope, receive, send_and_stay)
        except HTTPException as error:
            await refusal(error)(scope, receive, send_and_stay)
        if scope["method"] == "POST":
            # Hanging up on a client that is still sending would lose it the answer.
            await upload.discard_rest()
        await send({"type": "http.response.body"})


def _add_policy(headers: MutableHeaders, path: str) -> None:
    # Swagger UI starts from a script within its page.
    headers["Content-Security-Policy"] = _POLICY + (" 'unsafe-inline'" if path == DOCS else "")
    headers["X-Content-Type-Options"] = "nosniff"
