"""From a location to what the decoder takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from popout.io.clips import is_video
from popout.io.decode import NamedBytes, check_header
from popout.io.output_formats import VIDEO_SUFFIXES
from popout.storage.local import LocalPath, scratch_folder
from popout.storage.location import Location

_HEADER_BYTES = 2**20
_LARGE_BYTES = 2**25


def fetched(source: Location | bytes, max_megapixels: float) -> Path | bytes:
    """Downloads what is not here, unless its start shows that it has too many pixels."""
    if isinstance(source, LocalPath) and source.is_pipe():  # It can be read only once.
        return NamedBytes.of(str(source), source.read_bytes())
    if isinstance(source, Path | bytes):
        return source
    size = (source.stamp() or [0])[0]
    if size and size > _LARGE_BYTES:
        check_header(NamedBytes.of(str(source), source.read_bytes(_HEADER_BYTES)), max_megapixels)
    return NamedBytes.of(str(source), source.read_bytes())


@contextmanager
def local_copy(source: Location | bytes, max_megapixels: float) -> Iterator[Path | bytes]:
    """As `fetched`, but a video is downloaded into a temporary file and not into memory."""
    if isinstance(source, Path | bytes) or source.suffix.lower() not in VIDEO_SUFFIXES:
        yield fetched(source, max_megapixels)
        return
    with scratch_folder() as folder:
        source.download(copy := folder / f"input{source.suffix}")
        # What is no video after all is named in messages as any download is.
        yield copy if is_video(copy) else NamedBytes.of(str(source), copy.read_bytes())
