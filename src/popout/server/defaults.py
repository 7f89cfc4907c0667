"""Defaults that `--help` shows, apart from the modules that are slow to import."""

HOST = "127.0.0.1"
PORT = 8000
QUEUE = 64
MAX_MEGABYTES = 50.0
MAX_MEGAPIXELS = 100.0
MOST_FRAMES = 200
CACHE_MEGABYTES = 500.0
