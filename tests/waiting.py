"""Waiting for another thread or process, on a machine of any speed."""

import time

PATIENCE = 120
"""In seconds. Only a test that fails waits this long."""


def eventually(get):
    """The first true value that `get` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := get()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value
