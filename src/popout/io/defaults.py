"""Defaults that `--help` shows, apart from the modules that are slow to import."""

MAX_MEGAPIXELS = 250.0
DEFAULT_QUALITY = 90
