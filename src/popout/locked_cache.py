"""Sharing expensive objects, such as loaded networks, between threads."""

import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

KEPT = 8


def locked_cache(load: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Like `lru_cache`, but threads that ask for the same thing wait for a single load."""
    remembered: Any = lru_cache(KEPT)(load)
    turns: WeakValueDictionary[object, threading.RLock] = WeakValueDictionary()
    turns_lock = threading.Lock()

    @wraps(load)
    def shared(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with turns_lock:
            turn = turns.setdefault((args, *kwargs.items()), threading.RLock())
        with turn:
            return remembered(*args, **kwargs)

    return shared
