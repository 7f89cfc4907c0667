"""What to make of a subject. A recipe checks its settings when it is made."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from PIL import Image

from popout.batch.backgrounds import background_of
from popout.errors import SettingError
from popout.outputs.background import backdrop, is_word
from popout.outputs.cropped import cropped
from popout.outputs.geometry import Box, aspect_ratio, margin_pixels, pixel_size
from popout.outputs.objects import kept_count
from popout.result import TIGHT_MARGIN, Subject
from popout.storage.location import Location

Facts = dict[str, Any]


@dataclass(frozen=True)
class Recipe(ABC):
    keep: str = "all"

    def __post_init__(self) -> None:
        kept_count(self.keep)

    @property
    def tags(self) -> tuple[str, ...]:
        """What each picture adds to its file's name."""
        return ("",)

    @property
    def transparent(self) -> bool:
        """Whether every picture needs a format with alpha."""
        return False

    def files(self) -> list[Location]:
        """What it reads besides the photo."""
        return []

    def absolute(self) -> Self:
        """The same, wherever the working directory is."""
        return self

    @abstractmethod
    def pictures(self, subject: Subject) -> Iterator[Image.Image]:
        """One for each tag."""

    def facts(self, subject: Subject) -> Facts:
        """What `--json` tells."""
        objects = [
            {"box": list(piece.box), "area": piece.area, "score": round(piece.score, 3)}
            for piece in subject.objects
        ]
        return {**_common_facts(subject), "objects": objects}


def _common_facts(subject: Subject) -> Facts:
    frames = subject.photo.frames
    return {
        "size": list(subject.photo.size),
        **({"frames": frames} if frames > 1 else {}),
        "found": subject.found,
        "confidence": round(subject.confidence, 3),
        "focus": list(subject.focus),
    }


@dataclass(frozen=True)
class MapRecipe(Recipe):
    mask: bool = False
    overlay: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.mask and self.overlay:
            raise SettingError("choose one of --mask and --overlay")

    def pictures(self, subject: Subject) -> Iterator[Image.Image]:
        if self.overlay:
            yield subject.overlay()
        else:
            yield subject.mask_image() if self.mask else subject.map_image()


@dataclass(frozen=True)
class CutoutRecipe(Recipe):
    background: str | bytes | Location = "transparent"
    """A colour, `blur` or `transparent`, or a picture. Text is never taken for a file's name."""
    trim: bool = False
    margin: str | None = None
    """Implies `trim`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.background, str) and not is_word(self.background):
            raise SettingError(f"background {self.background!r} is not a colour or 'blur'")
        backdrop(background_of(self.background))
        margin_pixels(self.margin or 0, 0)

    @property
    def transparent(self) -> bool:
        return isinstance(self.background, str) and backdrop(self.background) is None

    def files(self) -> list[Location]:
        return [] if isinstance(self.background, str | bytes) else [self.background]

    def absolute(self) -> Self:
        files = self.files()
        return replace(self, background=files[0].absolute()) if files else self

    def pictures(self, subject: Subject) -> Iterator[Image.Image]:
        trim = self.trim or self.margin is not None
        yield subject.cutout(background_of(self.background), trim=trim, margin=self.margin or 0)


@dataclass(frozen=True)
class CropRecipe(Recipe):
    aspects: tuple[str, ...] = ()
    size: str | None = None
    tight: bool = False
    margin: str | None = None
    """Implies `tight`."""
    favour_top: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.aspects or self.size or self.tight or self.margin):
            raise SettingError("crop needs --aspect, --size or --tight")
        margin_pixels(self.margin or 0, 0)
        if self.size is not None:
            pixel_size(self.size)
        for aspect in self.aspects:
            aspect_ratio(aspect)

    def _shapes(self) -> dict[str, str | None]:
        """The aspect of each crop, by its tag."""
        aspects = self.aspects or ([self.size] if self.size else [])
        tagged = {"_" + re.sub("[:X/]", "x", aspect.strip()): aspect for aspect in aspects}
        return {**tagged} if tagged else {"_tight": None}

    def _box(self, subject: Subject, aspect: str | None) -> Box:
        tight, margin = self.tight or self.margin is not None, self.margin or TIGHT_MARGIN
        return subject.crop_box(aspect, tight=tight, margin=margin, favour_top=self.favour_top)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self._shapes())

    def pictures(self, subject: Subject) -> Iterator[Image.Image]:
        size = None if self.size is None else pixel_size(self.size)
        windows = [(self._box(subject, aspect), aspect) for aspect in self._shapes().values()]
        return cropped(subject.photo, windows, size)

    def facts(self, subject: Subject) -> Facts:
        crops = [
            {"aspect": aspect, "box": list(self._box(subject, aspect))}
            for aspect in self._shapes().values()
        ]
        return {**_common_facts(subject), "crops": crops}
