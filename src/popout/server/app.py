"""The application: its routes, its page and its guards."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles

from popout.detectors import detector_class, method_names
from popout.learning.model import Model
from popout.networks import hub
from popout.server import api, failures
from popout.server.forms import MOST_REPEATS
from popout.server.gate import DOCS, Gate
from popout.server.photos import PhotoCache
from popout.server.settings import Settings
from popout.server.workers import Workers

_PAGE = Path(__file__).parent / "page"
# Starlette asks the system, and Windows' registry can hold types that browsers refuse.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}


def application(settings: Settings) -> FastAPI:
    """Every URL that it gives out is relative, so a proxy may put it under any path."""
    for extension, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, extension)
    app = FastAPI(
        docs_url=None,
        redoc_url=None,
        servers=[{"url": "."}],
        title="popout",
        summary="Find the subject of a photo: a saliency map, mask, cut-out or crop.",
        version=version("popout"),
        exception_handlers=dict.fromkeys(failures.HANDLED, failures.answer_failure),
    )
    app.state.settings, app.state.workers = settings, Workers(settings.jobs, settings.queue)
    app.state.photos = PhotoCache(settings.cache_megabytes)
    app.add_middleware(Gate, settings=settings, workers=app.state.workers)
    app.include_router(api.router())
    app.mount("/page", StaticFiles(directory=_PAGE))
    app.mount("/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    choices = _choices(settings)

    @app.get("/api/methods")
    async def methods() -> dict[str, Any]:
        """The methods and models that a request can name, the limits, and models on their way."""
        return {**choices, "downloading": sorted(hub.downloading)}

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the models are loaded and warm, even while the queue is full."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    @app.get(DOCS, include_in_schema=False)
    async def docs() -> HTMLResponse:
        # FastAPI's own page would load its scripts from another host.
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title="popout's API",
            swagger_js_url="swagger/swagger-ui-bundle.js",
            swagger_css_url="swagger/swagger-ui.css",
            swagger_favicon_url="page/icon.svg",
        )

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
        "max_repeats": MOST_REPEATS,
    }
