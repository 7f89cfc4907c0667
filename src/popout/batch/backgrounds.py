"""The background that all cut-outs of a batch share."""

from popout.errors import SettingError
from popout.io.decode import Jpeg, NamedBytes, Source, decode_or_defer
from popout.io.defaults import MAX_MEGAPIXELS
from popout.io.folders import is_folder, stamp
from popout.io.photo import Photo
from popout.io.urls import Place, Url, located, place
from popout.once import once
from popout.outputs.background import is_word


def parsed_background(text: str) -> str | Place:
    """What `--background` names."""
    if is_word(text):
        return text
    picture = place(located(text))
    if stamp(picture) is None or is_folder(picture):
        raise SettingError(f"background '{picture}' is not a colour, 'blur' or a file")
    return picture


def background_of(given: str | bytes | Place) -> Source:
    """As `Subject.cutout` takes it. A file is read once in each process, until it changes."""
    return given if isinstance(given, str | bytes) else _picture(given, stamp(given))


@once
def _picture(file: Place, stamp: object) -> Source:
    source = NamedBytes.of(str(file), file.read_bytes()) if isinstance(file, Url) else file
    decoded = decode_or_defer(source, MAX_MEGAPIXELS)
    if isinstance(decoded, Jpeg):  # Quicker to decode at each photo's size than to shrink.
        return NamedBytes.of(decoded.name, decoded.encoded)
    return Photo(source).pixels().image()
