"""The one way in which popout compiles a hot loop."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Everything of fastmath but its promise that there is no infinity or NaN.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first call, cache on disk, and release the GIL while running.

    A kernel calls only kernels of its own file, since the cache does not see other files change.
    Pass writable C-contiguous arrays: any other kind compiles again.
    """
    options = {"nogil": True, "error_model": "numpy", "fastmath": _FAST_MATH}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # Numba found no writable folder for its cache.
        return numba.njit(**options)(function)
