"""The background that all cut-outs of a batch share."""

from popout.errors import SettingError
from popout.io.decode import Jpeg, NamedBytes, Source, decode_or_defer
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.fetch import fetched
from popout.io.photo import Photo
from popout.locked_cache import locked_cache
from popout.outputs.background import is_word
from popout.storage.location import Location, parse_location


def parsed_background(text: str) -> str | Location:
    """What `--background` names."""
    if is_word(text):
        return text
    picture = parse_location(text)
    if picture.stamp() is None or picture.is_folder():
        raise SettingError(f"background '{picture}' is not a colour, 'blur' or a file")
    return picture


def background_of(given: str | bytes | Location) -> Source:
    """As `Subject.cutout` takes it. A file is read once in each process, until it changes."""
    return given if isinstance(given, str | bytes) else _picture(given, given.stamp())


@locked_cache
def _picture(file: Location, stamp: object) -> Source:
    source = fetched(file, MAX_MEGAPIXELS)
    decoded = decode_or_defer(source, MAX_MEGAPIXELS)
    if isinstance(decoded, Jpeg):  # Quicker to decode at each photo's size than to shrink.
        return NamedBytes.of(decoded.name, decoded.encoded)
    return Photo(source).pixels().image()
