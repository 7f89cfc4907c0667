"""The form of each route, made from its task's fields, and the task that a filled form asks for."""

import math
from functools import reduce
from operator import or_
from typing import Annotated, Any, ClassVar

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator
from starlette.datastructures import UploadFile as Upload

from popout.errors import SettingError
from popout.io.decode import NamedBytes, check_upload
from popout.server.preview import Preview
from popout.server.settings import Settings
from popout.tasks import Detect, Task
from popout.tasks.options import Option

MOST_REPEATS = 32
_TOKEN = "The token that `/api/photos` gave for a photo."
_CONFIDENCE = "Give a picture the header `Popout-Confidence`, which can take as long as its map."
_POINTS = ("at", "box", "add", "remove")
_SOURCES = ("file", "photo", "prior")
# A request can name no file. It uploads one, or names a model that was given at start-up.
_IN_A_FORM = {bool: bool, int: int, float: float, str: str, bytes: UploadFile}
_BY_NAME = {"model"}


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=200)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Browsers send the fields that were left empty too."""
        return {name: value for name, value in fields.items() if value not in ("", [""])}

    @classmethod
    def repeatable(cls) -> list[str]:
        return []


class KeepForm(Form):
    file: UploadFile = Field(description="The photo.")


class ForgetForm(Form):
    photo: str = Field(description=_TOKEN)


class TaskForm(Form):
    kind: ClassVar[type[Task]]

    # With None in its type, the docs' form would ask for text.
    file: UploadFile = Field(None, description="The photo.")  # type: ignore[assignment]
    photo: str | None = Field(None, description=f"{_TOKEN} It replaces `file`.", examples=[""])
    confidence: bool

    @classmethod
    def repeatable(cls) -> list[str]:
        return [name for name, option in cls.kind.options().items() if option.repeats]

    def method_name(self, settings: Settings) -> str | None:
        """Of the method that will run, if one does."""
        is_given = self.kind.takes_prior or vars(self)["masks"] is not None
        return None if is_given else settings.completed(vars(self))["method"]

    @property
    def needs_pointing(self) -> bool:
        """Raises for a malformed point, which is no reason for a download."""
        return Detect.of({name: vars(self)[name] for name in _POINTS}).needs_pointing

    def task(self, settings: Settings) -> Task:
        if self.photo is None and self.file is None:
            raise SettingError("file is missing")
        if self.photo is not None and self.file is not None:
            raise SettingError("give a file or the token of a kept photo, not both")
        values = {
            name: content_of(name, value, settings) if isinstance(value, Upload) else value
            for name, value in vars(self).items()
            if name not in _SOURCES
        }
        task = self.kind.of(settings.completed(values))
        for name, (width, height) in task.fixed_sizes().items():
            if width * height > (limit := settings.max_megapixels) * 1e6:
                raise SettingError(f"{name} is over the limit of {limit:g} megapixels")
        return task

    def maps(self, settings: Settings) -> list[bytes]:
        """What the task takes besides the photo."""
        return [content_of("prior", vars(self)["prior"], settings)] if self.kind.takes_prior else []


def content_of(field: str, upload: Upload, settings: Settings) -> bytes:
    content = NamedBytes.of(field, upload.file.read())
    check_upload(content, settings.max_megapixels)
    return content


def form_of(kind: type[Task]) -> type[TaskForm]:
    fields: dict[str, Any] = {}
    if kind.takes_prior:
        fields["prior"] = UploadFile, Field(description="The photo's saliency map, made elsewhere.")
    fields["confidence"] = bool, Field(kind is not Preview, description=_CONFIDENCE)
    for name, option in kind.options().items():
        if option.rule.per_request and (types := _types_of(option)):
            fields[name] = _field_of(option, types)
    form = create_model(f"{kind.__name__}Form", __base__=TaskForm, **fields)
    form.kind = kind
    return form


def _types_of(option: Option) -> list[Any]:
    if option.repeats:
        return [Annotated[list[str], Field(max_length=MOST_REPEATS)]]
    if option.name in _BY_NAME:
        return [str]
    return [_IN_A_FORM[each] for each in option.types if each in _IN_A_FORM]


def _field_of(option: Option, types: list[Any]) -> tuple[Any, Any]:
    rule, optional = option.rule, option.default is None
    return reduce(or_, [*types, *([None] if optional else [])]), Field(
        [] if option.repeats else option.default,
        description=option.help,
        ge=rule.low if math.isfinite(rule.low) else None,
        le=rule.high if math.isfinite(rule.high) else None,
        # Without an example, the docs' form would fill the field in with "string".
        examples=[""] if optional else None,
        json_schema_extra={"enum": [*rule.choices]} if rule.choices else None,
    )
