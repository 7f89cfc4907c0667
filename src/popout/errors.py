"""The errors that popout raises on purpose. Each message is one line, fit to show a user."""

from collections.abc import Iterator
from contextlib import contextmanager

# As the C++ of ONNX Runtime and OpenCV puts it.
_NO_MEMORY = ("bad_alloc", "bad allocation", "Failed to allocate", "Insufficient memory")


class PopoutError(Exception):
    """Base of every error below."""


class InputError(PopoutError, ValueError):
    """A photo, map, mask or folder cannot be used."""


class TooLargeError(InputError):
    """A photo or map has more pixels than the limit allows."""


class AmbiguousError(InputError):
    """Labels can be read in more than one way, and the user must choose."""


class SettingError(PopoutError, ValueError):
    """A method, preset or parameter is unknown or out of range."""


class ModelError(PopoutError):
    """A model, or the device to run it on, is missing or damaged."""


@contextmanager
def errors_named(name: object) -> Iterator[None]:
    """Puts the name of what was being read before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from error


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or any(words in str(error) for words in _NO_MEMORY)


def explained(error: Exception) -> str:
    """Any error as one line."""
    if is_out_of_memory(error):
        return "out of memory; fewer --jobs, or a smaller photo, would need less"
    return str(error) if isinstance(error, PopoutError) else " ".join(repr(error).split())
