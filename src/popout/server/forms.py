"""The fields of each request, named like the command's options, and the task that they ask for."""

from abc import ABC, abstractmethod
from typing import Annotated, Any

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator
from starlette.datastructures import UploadFile as Upload

from popout.batch.analysis import Analysis
from popout.batch.jobs import Task
from popout.batch.recipes import CropRecipe, CutoutRecipe, MapRecipe, Recipe
from popout.errors import SettingError
from popout.io.decode import NamedBytes, check_upload
from popout.io.defaults import DEFAULT_QUALITY
from popout.io.encode import format_named
from popout.outputs.geometry import pixel_size
from popout.parameters import parsed_settings
from popout.server.settings import Settings

# Without an example, the docs' form would fill these in with "string".
_Blank = Field(examples=[""])
_Text = Annotated[str | None, _Blank]
_Repeated = Annotated[list[str], Field(max_length=32)]


class Form(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid", str_max_length=200, use_attribute_docstrings=True)

    file: UploadFile
    """The photo."""
    preset: str = "default"
    """`paper` gives a paper's own settings."""
    set: _Repeated = []
    """KEY=VALUE: a parameter of the method or refiner. Repeatable."""
    keep: str = "all"
    """Which of the subject's objects to keep: `largest`, `all` or a number."""
    format: str = "png"
    """`png`, `webp`, `avif` or `jpeg`."""
    quality: Annotated[int, Field(ge=1, le=100)] = DEFAULT_QUALITY
    """Of WebP, AVIF and JPEG."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Browsers send the fields that were left empty too."""
        return {name: value for name, value in fields.items() if value not in ("", [""])}

    def task(self, settings: Settings) -> Task:
        recipe = self.recipe(settings)
        return Task(self.analysis(settings), recipe, format_named(self.format), self.quality)

    def sources(self, settings: Settings) -> list[bytes]:
        return [self._content("file", settings)]

    def _content(self, field: str, settings: Settings) -> bytes:
        content = NamedBytes.of(field, getattr(self, field).file.read())
        check_upload(content, settings.max_megapixels)
        return content

    @abstractmethod
    def analysis(self, settings: Settings) -> Analysis: ...

    @abstractmethod
    def recipe(self, settings: Settings) -> Recipe: ...


class _Finding(Form):
    method: _Text = None
    """How to find the subject; `GET /api/methods` lists the choices."""
    model: _Text = None
    """The name of a model given at start-up, instead of a method."""
    refine: Annotated[bool | None, _Blank] = None
    """Refine the map. By default the method decides."""

    def analysis(self, settings: Settings) -> Analysis:
        parameters = parsed_settings(self.set)
        return settings.analysis(self.method, self.model, self.refine, self.preset, parameters)


class _Mapping(Form):
    mask: bool = False
    """A mask of 0 and 255 instead of the map."""
    overlay: bool = False
    """Draw the map on the photo."""

    def recipe(self, settings: Settings) -> Recipe:
        return MapRecipe(self.keep, self.mask, self.overlay)


class DetectForm(_Finding, _Mapping):
    pass


class RefineForm(_Mapping):
    prior: UploadFile
    """The photo's saliency map, made elsewhere."""

    def sources(self, settings: Settings) -> list[bytes]:
        return [self._content("file", settings), self._content("prior", settings)]

    def analysis(self, settings: Settings) -> Analysis:
        return settings.refinement(self.preset, parsed_settings(self.set))


class CutoutForm(_Finding):
    background: str | UploadFile = "transparent"
    """`transparent`, `blur`, a colour such as `white` or `#20a040`, or an uploaded picture."""
    trim: bool = False
    """Crop the result to the subject."""
    margin: _Text = None
    """Trim, and leave this much around the subject: pixels, or a share such as `5%`."""

    def recipe(self, settings: Settings) -> Recipe:
        if isinstance(self.background, Upload):
            picture = self._content("background", settings)
            return CutoutRecipe(self.keep, picture, self.trim, self.margin)
        return CutoutRecipe(self.keep, self.background, self.trim, self.margin)


class CropForm(_Finding):
    aspect: _Repeated = []
    """The crop's shape, such as `9:16`. Repeatable when the answer is JSON."""
    size: _Text = None
    """WxH: resize to fit this. Alone, it is also the aspect."""
    tight: bool = False
    """Frame the subject instead of taking the largest window."""
    margin: _Text = None
    """Crop tight, with this much around the subject. By default 5%."""
    favour_top: bool = True
    """Keep the head of a subject that is too tall, rather than most of its area."""

    def recipe(self, settings: Settings) -> Recipe:
        width, height = (1, 1) if self.size is None else pixel_size(self.size)
        if width * height > settings.max_megapixels * 1e6:
            raise SettingError(f"size is over the limit of {settings.max_megapixels:g} megapixels")
        return CropRecipe(
            self.keep, tuple(self.aspect), self.size, self.tight, self.margin, self.favour_top
        )
