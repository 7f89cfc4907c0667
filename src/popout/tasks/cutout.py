"""`cutout`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from popout.errors import SettingError
from popout.io.defaults import MAX_MEGAPIXELS
from popout.locked_cache import locked_cache
from popout.parameters import parameter
from popout.storage.location import Location, parse_location
from popout.tasks.base import Task

if TYPE_CHECKING:
    from PIL.Image import Image

    from popout.io.photo import Source
    from popout.result import Subject


def _word_or_file(text: str) -> str | Location:
    from popout.outputs.background import is_word

    if is_word(text):
        return text
    picture = parse_location(text)
    if picture.stamp() is None or picture.is_folder():
        raise SettingError(f"background '{picture}' is not a colour, 'blur' or a file")
    return picture


@dataclass(frozen=True, kw_only=True)
class Cutout(Task):
    """Cut the subject out of a photo."""

    name = "cutout"

    background: str | bytes | Location = parameter(
        "transparent",
        "What goes behind the subject: `blur`, a colour such as white or #20a040, or a picture.",
        short="b",
        metavar="COLOUR|blur|IMAGE",
        parse=_word_or_file,
    )
    trim: bool = parameter(False, "Crop the result to the subject.")
    margin: str | None = parameter(
        None,
        "Trim, and leave this much around the subject: pixels, or a share such as 5%.",
        metavar="PIXELS|N%",
    )

    def __post_init__(self) -> None:
        from popout.outputs.background import backdrop, is_word
        from popout.outputs.geometry import margin_pixels

        # Text is never taken for a file's name, since it may come from a request.
        if isinstance(self.background, str) and not is_word(self.background):
            raise SettingError(f"background {self.background!r} is not a colour or 'blur'")
        super().__post_init__()
        backdrop(self._background())
        margin_pixels(self.margin or 0, 0)

    def _background(self) -> "Source":
        given = self.background
        return given if isinstance(given, str | bytes) else _picture(given, given.stamp())

    @property
    def transparent(self) -> bool:
        return isinstance(self.background, str) and self.background.lower() == "transparent"

    def pictures(self, subject: "Subject") -> "Iterator[Image]":
        trim = self.trim or self.margin is not None
        yield subject.cutout(self._background(), trim=trim, margin=self.margin or 0)


@locked_cache
def _picture(file: Location, stamp: object) -> "Source":
    """Read once in each process, until it changes."""
    from popout.io.decode import Jpeg, NamedBytes, decode_or_defer
    from popout.io.fetch import fetched
    from popout.io.photo import Photo

    source = fetched(file, MAX_MEGAPIXELS)
    decoded = decode_or_defer(source, MAX_MEGAPIXELS)
    if isinstance(decoded, Jpeg):  # Quicker to decode at each photo's size than to shrink.
        return NamedBytes.of(decoded.name, decoded.encoded)
    return Photo(source).pixels().image()
