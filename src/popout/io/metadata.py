"""What a file says of its photo: the orientation, the resolution and the credit."""

import struct
from contextlib import suppress
from typing import NamedTuple

from PIL import ExifTags, Image

TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What makes the stored pixels upright, for each EXIF orientation but 1."""
SIDEWAYS = {5, 6, 7, 8}
_CENTIMETRES_PER_INCH = 2.54
_DAMAGED_TAGS = (LookupError, OSError, SyntaxError, TypeError, ValueError, struct.error)
# All tags of a JPEG must fit in 64 kB.
_LONGEST_CREDIT = 8192


class Credit(NamedTuple):
    """As bytes, since EXIF names no encoding and Pillow would write `?` for a `©` in text."""

    artist: bytes = b""
    copyright: bytes = b""

    def tags(self) -> Image.Exif:
        tags = Image.Exif()
        tags.update({tag: text for tag, text in zip(_IN_EXIF, self, strict=True) if text})
        return tags


NO_CREDIT = Credit()
_IN_EXIF = (ExifTags.Base.Artist, ExifTags.Base.Copyright)
_IN_XMP = ("creator", "rights")
_IN_IPTC = ((2, 80), (2, 116))
_IN_PNG = ("Author", "Copyright")


def orientation_of(image: Image.Image) -> int:
    try:
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    except _DAMAGED_TAGS:  # They do not spoil the picture.
        return 1
    return orientation if orientation in TURNS else 1


def dpi_of(image: Image.Image) -> tuple[float, float] | None:
    try:
        if "dpi" in image.info:
            x, y = map(float, image.info["dpi"])
        else:  # WebP, AVIF and HEIC state it only in EXIF.
            tags = image.getexif()
            unit = _CENTIMETRES_PER_INCH if tags.get(ExifTags.Base.ResolutionUnit) == 3 else 1
            x = float(tags[ExifTags.Base.XResolution]) * unit
            y = float(tags[ExifTags.Base.YResolution]) * unit
    except _DAMAGED_TAGS:
        return None
    # Pillow reports 1 for a TIFF that states none, and JPEG holds no more than 16 bits.
    return (x, y) if 1 < x < 2**16 and 1 < y < 2**16 else None


def credit_of(image: Image.Image) -> Credit:
    """Each of the two from EXIF, or else from XMP, IPTC or a PNG's text."""
    found = [b"", b""]
    for place in (_exif_credit, _xmp_credit, _iptc_credit, _png_credit):
        if not all(found):
            with suppress(*_DAMAGED_TAGS):
                texts = [text.strip(b" \0\r\n\t")[:_LONGEST_CREDIT] for text in place(image)]
                found = [first or later for first, later in zip(found, texts, strict=True)]
    return Credit(*found)


def _exif_credit(image: Image.Image) -> list[bytes]:
    # Pillow decodes these as Latin-1, so this gives the file's own bytes back.
    return [_coded(image.getexif().get(tag), "latin-1") for tag in _IN_EXIF]


def _xmp_credit(image: Image.Image) -> list[bytes]:
    packet = _coded(image.info.get("xmp")).strip(b" \0\r\n\t")
    # XMP has no use for entities, which could expand without bound.
    if b"purl.org/dc/" not in packet or b"<!ENTITY" in packet:
        return list(NO_CREDIT)
    from xml.etree import ElementTree

    root = ElementTree.fromstring(packet, ElementTree.XMLParser(encoding="utf-8"))
    creators, notices = (
        [text.strip() for text in each.itertext() if text.strip()] if each is not None else []
        for each in (root.find(f".//{{http://purl.org/dc/elements/1.1/}}{n}") for n in _IN_XMP)
    )
    # Further notices are translations of the first.
    return [_coded("; ".join(creators)), _coded("".join(notices[:1]))]


def _iptc_credit(image: Image.Image) -> list[bytes]:
    if "photoshop" not in image.info and image.format != "TIFF":
        return list(NO_CREDIT)
    from PIL.IptcImagePlugin import getiptcinfo

    fields = getiptcinfo(image) or {}  # type: ignore[arg-type]
    values = (fields.get(field) for field in _IN_IPTC)
    return [b"; ".join(map(_coded, one if isinstance(one, list) else [one])) for one in values]


def _png_credit(image: Image.Image) -> list[bytes]:
    return [_coded(image.info.get(keyword)) for keyword in _IN_PNG]


def _coded(text: object, encoding: str = "utf-8") -> bytes:
    if not isinstance(text, str):
        return text if isinstance(text, bytes) else b""
    try:
        return text.encode(encoding)
    except UnicodeEncodeError:
        return text.encode(errors="replace")
