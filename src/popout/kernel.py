"""The one way in which popout compiles a hot loop."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar

import numba

from popout.kernel_cache import KernelCache

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Everything of fastmath but its promise that there is no infinity or NaN.
_FAST_MATH = ("reassoc", "contract", "arcp", "nsz", "afn")
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first call, cache on disk, and release the GIL while running.

    A kernel uses only kernels and constants of its own file, since the cache does not see other
    files change. Pass writable C-contiguous arrays: any other kind compiles again. Let the caller
    allocate: `np.empty` in a kernel is slow both to compile and to load.
    """
    compiled = numba.njit(fastmath=set(_FAST_MATH), **_OPTIONS)(function)
    with suppress(OSError):  # A frozen or zipped program has no source file to key the cache by.
        compiled._cache = KernelCache(function, (_FAST_MATH, _OPTIONS))
    return compiled
