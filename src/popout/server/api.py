"""The routes that take a photo: one for each task, and those that keep and forget it."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Any
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from fastapi import APIRouter, File, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from popout.errors import SettingError
from popout.io.clips import is_clip
from popout.io.output_formats import FORMATS, PICTURE_FORMATS
from popout.networks import hub
from popout.networks.sam import load_sam
from popout.result import Subject
from popout.server.animations import animated
from popout.server.failures import STATUSES, Failure
from popout.server.forms import ForgetForm, Form, KeepForm, TaskForm, content_of, form_of
from popout.server.photos import KeptPhoto
from popout.server.preview import Preview
from popout.server.settings import Settings
from popout.tasks import TASKS, Task

_PICTURE = {"schema": {"type": "string", "format": "binary"}}
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {
        "description": "The picture, a ZIP file with `split`, or what `--json` tells of the photo",
        "content": {
            **{f"image/{format}": _PICTURE for format in PICTURE_FORMATS},
            "application/zip": _PICTURE,
            "application/json": {"schema": {"type": "object"}},
        },
    },
}
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "model": Failure} for status, meaning in STATUSES.items()
}


class Kept(BaseModel):
    photo: str = Field(description="The token. Whoever has it can read the photo.")


def router() -> APIRouter:
    routes = APIRouter(prefix="/api", responses=_FAILURES)
    for kind in TASKS:
        _add_route(routes, kind)
    _add_route(routes, Preview)
    routes.post("/photos")(keep)
    routes.post("/forget", status_code=204)(forget)
    return routes


async def keep(request: Request, form: Annotated[KeepForm, File()]) -> Kept:
    """Keep a photo for a while. Requests that give its token as `photo` share one analysis."""
    await _refuse_lost_fields(request, form)
    state = request.app.state
    read = partial(content_of, "file", form.file, state.settings)
    return Kept(photo=state.photos.keep(await state.workers.run(read, request.receive())))


async def forget(request: Request, form: Annotated[ForgetForm, File()]) -> None:
    """Drop a kept photo now. The answer is the same for an unknown token."""
    await _refuse_lost_fields(request, form)
    request.app.state.photos.forget(form.photo)


def _add_route(routes: APIRouter, kind: type[Task]) -> None:
    form_class = form_of(kind)

    async def route(request: Request, form: TaskForm) -> Response:
        return await _answer(request, form)

    route.__annotations__["form"] = Annotated[form_class, File()]
    # Without this, the docs' form joins repeated values with commas.
    encoding = {name: {"style": "form", "explode": True} for name in form_class.repeatable()}
    body = {"content": {"multipart/form-data": {"encoding": encoding}}}
    routes.post(
        f"/{kind.name}",
        name=kind.name,
        description=kind.__doc__,
        response_class=Response,
        responses=_ANSWERS,
        openapi_extra={"requestBody": body},
    )(route)


async def _answer(request: Request, form: TaskForm) -> Response:
    await _refuse_lost_fields(request, form)
    state, as_json = request.app.state, prefers_json(request.headers.get("accept", ""))
    for name, load in _downloadable(form, state.settings):
        await state.workers.load(name, load, request.state.pace)
    with nullcontext() if form.photo is None else state.photos.using(form.photo) as kept:
        work = partial(_work, form, kept, state.settings, as_json)
        return await state.workers.run(work, request.receive())


def _downloadable(form: TaskForm, settings: Settings) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each network that the request needs and that may not be here yet, with what loads it."""
    if method := form.method_name(settings):
        yield method, partial(settings.pipeline(method=method).load, threads=1)
    if form.needs_pointing:
        yield hub.SAM.repository, lambda: load_sam(settings.pipeline().hardware(threads=1))


async def _refuse_lost_fields(request: Request, form: Form) -> None:
    """FastAPI would pass over these in silence."""
    if request.query_params:
        raise SettingError("options are fields of the form, not of the URL")
    for name, count in Counter(name for name, _ in (await request.form()).multi_items()).items():
        if count > 1 and name not in form.repeatable():
            raise SettingError(f"{name} is given {count} times; a request takes one")


def prefers_json(accept: str) -> bool:
    """Whether an Accept header names JSON, and weighs it no lower than any picture."""
    weights = {"application": 0.0, "image": 0.0}
    for choice in accept.lower().split(","):
        if kind := re.match(r"\s*(application(?=/json\s*(;|$))|image(?=/))", choice):
            weight = re.search(r";\s*q=(\d(\.\d*)?)", choice)
            weights[kind[1]] = max(weights[kind[1]], float(weight[1]) if weight else 1)
    return 0 < weights["application"] >= weights["image"]


def _work(form: TaskForm, kept: KeptPhoto | None, settings: Settings, as_json: bool) -> Response:
    task = form.task(settings)
    if len(task.tags) > 1 and not (as_json or task.splits):
        raise SettingError("an answer is one picture: give one aspect, or accept application/json")
    if task.file_format not in PICTURE_FORMATS:
        raise SettingError(f"{task.file_format} is video, which the server does not write")
    content = kept.content if kept else content_of("file", form.file, settings)
    if task.takes_frames(content):
        facts, file = animated(task, content, settings, as_json)
        confidence = facts["confidence"] if form.confidence else None
        headers = _headers(confidence, facts.get("warnings", []))
        media_type = f"image/{task.file_format}"
        return JSONResponse(facts) if as_json else Response(file, 200, headers, media_type)
    maps = form.maps(settings)
    if kept:
        subject = kept.subject(task, maps)
    else:
        subject = task.chosen(task.detected([content, *maps], threads=1))
    if as_json:
        of_file = {"animated": is_clip(content)} if isinstance(task, Preview) else {}
        return JSONResponse(task.facts(subject) | of_file)
    confidence = task.confidence(subject) if form.confidence else None
    return _pictured(task, subject, _headers(confidence, task.warnings(subject)), settings)


def _pictured(
    task: Task, subject: Subject, headers: dict[str, str], settings: Settings
) -> Response:
    format = task.format_for(subject)
    if not task.splits:
        return Response(task.encoded(subject)[0], 200, headers, f"image/{format}")
    for name, (width, height) in task.fixed_sizes().items():
        if (count := len(subject.objects)) * width * height > settings.max_megapixels * 1e6:
            raise SettingError(
                f"{name}, for each of {count} objects, is over the limit of "
                f"{settings.max_megapixels:g} megapixels"
            )
    return Response(_zipped(task.encoded(subject), format), 200, headers, "application/zip")


def _headers(confidence: float | None, warnings: list[str]) -> dict[str, str]:
    headers = {} if confidence is None else {"Popout-Confidence": f"{confidence:.3f}"}
    if warnings:
        headers["Popout-Warning"] = quote("; ".join(warnings), safe=" ;:/%")
    return headers


def _zipped(pictures: list[bytes], format: str) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for number, picture in enumerate(pictures, 1):
            archive.writestr(ZipInfo(f"{number}.{FORMATS[format].extension}"), picture)
    return buffer.getvalue()
