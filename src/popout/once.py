"""Sharing expensive objects, such as loaded networks, between threads."""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

KEPT = 8


def once(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `lru_cache`, but threads that ask at the same moment wait for a single load."""
    remembered: Any = lru_cache(KEPT)(load)
    lock = threading.RLock()

    @wraps(load)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with lock:
            return remembered(*args, **kwargs)

    return shared
