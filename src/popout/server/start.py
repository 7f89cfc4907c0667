"""Starting and stopping the server. It takes the port, gets warm, and only then answers."""

import asyncio
import socket
from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np
import uvicorn

from popout.errors import PopoutError
from popout.pipeline import RefinementPipeline
from popout.server.app import application
from popout.server.connections import Connection
from popout.server.settings import Settings

STOP_SECONDS = 8.0  # Docker kills after 10.
_MOST_UNSENT_BYTES = 1 << 17


def listening_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, UnicodeError) as error:
        raise PopoutError(f"cannot listen on {host}, port {port}: {error}") from error
    # asyncio sets this only on sockets of its own making. Without it small answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_NOTSENT_LOWAT"):
        # Or the system buffers megabytes of an answer, and a steady reader seems to stall.
        with suppress(OSError):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, _MOST_UNSENT_BYTES)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """Gives open requests `STOP_SECONDS` to finish once it is told to stop."""

    def __init__(self, settings: Settings) -> None:
        app = application(settings)
        self.workers = app.state.workers
        super().__init__(
            uvicorn.Config(
                app,
                http=Connection,
                lifespan="off",
                ws="none",
                log_level="warning",
                server_header=False,
            )
        )

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(super().shutdown(sockets), STOP_SECONDS)


def warm_server(settings: Settings) -> Server:
    """Raises now if a method, model or device cannot be used."""
    _warm_up(replace(settings, max_megapixels=1))
    return Server(settings)


def _warm_up(settings: Settings) -> None:
    """Loads each model and the face finder, and compiles the loops of refinement."""
    disc = cv2.circle(np.zeros((600, 800), np.uint8), (400, 300), 180, 255, cv2.FILLED)
    grain = np.random.default_rng(0).integers(0, 24, (*disc.shape, 3))
    photo = (np.where(disc[..., None], (205, 50, 40), (70, 125, 80)) + grain).astype(np.uint8)
    for model in [None, *settings.models]:
        settings.pipeline(model=model).load(threads=1)(photo)
    refine = RefinementPipeline(threads=1)
    refine(photo, photo[..., 0])  # Only a weak prior runs all of the refiner.
    subject = refine(photo, cv2.blur(disc, (5, 5)))
    subject.cutout()
    subject.crop("1:1")
