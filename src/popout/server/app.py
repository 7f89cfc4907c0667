"""The application: its routes, its page and its guards."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from popout.detectors import detector_class, method_names
from popout.learning.model import Model
from popout.server import api, failures
from popout.server.gate import DOCS, Gate
from popout.server.settings import Settings
from popout.server.workers import Workers

_PAGE = Path(__file__).parent / "page"


def application(settings: Settings) -> FastAPI:
    # FastAPI's own docs page would load its scripts from another host.
    app = FastAPIOffline(
        DOCS,
        redoc_url=None,
        title="popout",
        summary="Find the subject of a photo: a saliency map, mask, cut-out or crop.",
        version=version("popout"),
        exception_handlers=dict.fromkeys(failures.HANDLED, failures.answer_failure),
    )
    app.state.settings, app.state.workers = settings, Workers(settings.jobs, settings.queue)
    app.add_middleware(Gate, settings=settings, workers=app.state.workers)
    app.include_router(api.router)
    app.mount("/page", StaticFiles(directory=_PAGE))
    choices = _choices(settings)

    @app.get("/api/methods")
    async def methods() -> dict[str, Any]:
        """The methods and models that a request can name, and the limits on its uploads."""
        return choices

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded and warm, even while the queue is full."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    return app


def _choices(settings: Settings) -> dict[str, Any]:
    return {
        "default": settings.default,
        "methods": [
            {
                "name": kind.name,
                "description": kind.description(),
                "refines": kind.refined_by_default,
            }
            for kind in map(detector_class, method_names())
        ],
        "models": [
            {"name": name, "refines": Model.load(path).refines}
            for name, path in settings.models.items()
        ],
        "max_megabytes": settings.max_megabytes,
        "max_megapixels": settings.max_megapixels,
    }
