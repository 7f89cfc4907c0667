"""From an error to a status and one line that names the cause."""

import logging
import re

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from popout.errors import InputError, ModelError, PopoutError, SettingError, TooLargeError

HANDLED = (
    HTTPException,
    RequestValidationError,
    SettingError,
    InputError,
    ModelError,
    ClientDisconnect,
)
STATUSES = {
    400: "A field is missing, unknown or out of range",
    403: "Another origin, or an unknown host name",
    408: "The upload stalled, or was slow while the queue was full",
    410: "No photo is kept under that token",
    413: "Over the limit of bytes or pixels",
    415: "Not multipart/form-data",
    422: "A picture cannot be used, or has no subject to cut out",
    424: "The model cannot be loaded",
    503: "The queue is full; see Retry-After",
    507: "The server cannot store the upload",
}
_LOG = logging.getLogger("uvicorn.error")
_OPTION = re.compile(r"(?<!['\w])--(?!max-)(?=[a-z])")
_WORDS = {"missing": "is missing", "extra_forbidden": "is no field of this request"}


class Failure(BaseModel):
    detail: str
    damaged: bool = Field(False, description="The detail is a decoder's words for a broken file.")


def refusal(error: HTTPException) -> JSONResponse:
    return JSONResponse({"detail": error.detail}, error.status_code, error.headers)


async def answer_failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        # FastAPI blames the client for whatever goes wrong while it reads the form.
        if isinstance(error.__cause__, OSError):
            _LOG.error("cannot keep an upload in the temporary folder: %s", error.__cause__)
            error = HTTPException(507, "the server cannot store the upload; its log says why")
        return refusal(error)
    if isinstance(error, RequestValidationError):
        return refusal(HTTPException(400, _wrong_field(error)))
    if isinstance(error, ModelError):
        _LOG.error("%s", error)  # It may name the server's files.
        return refusal(HTTPException(424, "the model cannot be loaded; the server's log says why"))
    status = (
        413 if isinstance(error, TooLargeError) else 422 if isinstance(error, InputError) else 400
    )
    # Messages name the command's options, which here are fields.
    detail = _OPTION.sub("", str(error))
    if status == 422 and _quotes_a_decoder(error):
        return JSONResponse({"detail": detail, "damaged": True}, status)
    return refusal(HTTPException(status, detail))


def _quotes_a_decoder(error: Exception) -> bool:
    cause = error.__cause__
    return cause is not None and not isinstance(cause, PopoutError)


def _wrong_field(error: RequestValidationError) -> str:
    first = error.errors()[0]
    field = first["loc"][1] if len(first["loc"]) > 1 else "file"
    if "UploadFile" in first["msg"]:
        return f"{field} must be an uploaded file; the server opens no path or URL"
    return (
        f"{field} {_WORDS[first['type']]}"
        if first["type"] in _WORDS
        else f"{field}: {first['msg']}"
    )
