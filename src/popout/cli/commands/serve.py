"""`popout serve`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from popout.cli import options
from popout.cli.terminal import say
from popout.extras import require_extra
from popout.server import defaults
from popout.threads import available_threads, limit_threads


def command(
    host: Annotated[
        str,
        Option("--host", metavar="ADDRESS", help="Where to listen. 0.0.0.0 admits other machines."),
    ] = defaults.HOST,
    port: Annotated[
        int, Option("--port", "-p", min=0, max=65535, metavar="N", help="0 takes a free one.")
    ] = defaults.PORT,
    method: Annotated[
        str | None,
        Option(
            "--method",
            "-m",
            metavar="NAME",
            help="For requests that name none. By default the first --model, or fast.",
        ),
    ] = None,
    models: Annotated[
        list[Path] | None,
        Option(
            "--model",
            metavar="FILE",
            help="A model that requests can name, as its file without .popout. Repeatable.",
        ),
    ] = None,
    device: options.Device = "cpu",
    jobs: options.Jobs = None,
    queue: Annotated[
        int, Option("--queue", min=0, metavar="N", help="Requests that may wait. More get 503.")
    ] = defaults.QUEUE,
    max_megabytes: Annotated[
        float, Option("--max-megabytes", metavar="N", help="Refuse larger uploads.")
    ] = defaults.MAX_MEGABYTES,
    max_megapixels: options.MaxMegapixels = defaults.MAX_MEGAPIXELS,
    cache_megabytes: Annotated[
        float,
        Option(
            "--cache-megabytes",
            metavar="N",
            help="Memory for the photos that clients are working on, and their analyses.",
        ),
    ] = defaults.CACHE_MEGABYTES,
    host_names: Annotated[
        list[str] | None,
        Option(
            "--allow-host",
            metavar="NAME",
            help="A name by which clients reach the server, besides localhost. Repeatable.",
        ),
    ] = None,
) -> None:
    """Serve an HTTP API and a web page."""
    require_extra("server", "serve", "fastapi", "fastapi_offline", "python_multipart", "uvicorn")
    limit_threads(1)  # Photos run in parallel.
    from popout.server.settings import Settings
    from popout.server.start import address_of, listening_socket, warm_server

    settings = Settings(
        method,
        tuple(models or ()),
        device,
        jobs or available_threads(),
        queue,
        max_megabytes,
        max_megapixels,
        tuple(host_names or ()),
        host,
        cache_megabytes,
    )
    with listening_socket(host, port) as listener:
        server = warm_server(settings)
        address = address_of(listener)
        say(f"Serving on {address}, with the API's docs at {address}/docs. Ctrl-C stops.")
        with suppress(KeyboardInterrupt):
            server.run([listener])
    if server.workers.busy:
        os._exit(0)  # Python would wait for photos whose clients are gone.
