"""From a location to what the decoder takes."""

from pathlib import Path

from popout.io.decode import NamedBytes, check_header
from popout.storage.location import Location

_HEADER_BYTES = 2**20
_LARGE_BYTES = 2**25


def fetched(source: Location | bytes, max_megapixels: float) -> Path | bytes:
    """Downloads what is not here, unless its start shows that it has too many pixels."""
    if isinstance(source, Path | bytes):
        return source
    size = (source.stamp() or [0])[0]
    if size and size > _LARGE_BYTES:
        check_header(NamedBytes.of(str(source), source.read_bytes(_HEADER_BYTES)), max_megapixels)
    return NamedBytes.of(str(source), source.read_bytes())
