"""Users' text, such as the names of files, made safe to show or fit to compare."""

import unicodedata


def printable(text: str) -> str:
    """Escaped, so that a file's name can neither break a line nor steer a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def folded(name: str) -> str:
    """The same whatever its case, and whichever of the two ways its accents are stored."""
    return unicodedata.normalize("NFC", name).casefold()
