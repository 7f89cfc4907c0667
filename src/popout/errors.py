"""The errors that popout raises on purpose. Each message is one line, fit to show a user."""


class PopoutError(Exception):
    """Base of every error below."""


class InputError(PopoutError, ValueError):
    """A photo, map, mask or folder cannot be used."""


class TooLargeError(InputError):
    """A photo or map has more pixels than the limit allows."""


class SettingError(PopoutError, ValueError):
    """A method, preset or parameter is unknown or out of range."""


class ModelError(PopoutError):
    """A model, or the device to run it on, is missing or damaged."""
