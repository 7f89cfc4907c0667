"""The one way in which popout compiles a hot loop."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import update_wrapper
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Everything of fastmath but its promise that there is no infinity or NaN.
_FAST_MATH = ("reassoc", "contract", "arcp", "nsz", "afn")
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Kernel(Generic[Arguments, Result]):
    """Numba takes a fifth of a second to import, which a run that calls no kernel is spared."""

    _making = threading.Lock()

    def __init__(self, function: Callable[Arguments, Result]) -> None:
        update_wrapper(self, function)
        self._function = function
        self._dispatcher: Any = None
        self._source: bytes | None = None
        # Read now, so that it is the source of the running code even if that is upgraded later.
        with suppress(OSError):  # A frozen or zipped program has none to key the cache by.
            self._source = Path(function.__code__.co_filename).read_bytes()

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return (self._dispatcher or self._made())(*args, **kwargs)

    @property
    def _numba_type_(self) -> object:
        """This lets one kernel call another."""
        return self._made()._numba_type_

    def _made(self) -> Any:  # noqa: ANN401
        import numba

        from popout.kernel_cache import KernelCache

        with self._making:
            if self._dispatcher is None:
                compiled = numba.njit(fastmath=set(_FAST_MATH), **_OPTIONS)(self._function)
                if self._source is not None:
                    options = (_FAST_MATH, _OPTIONS)
                    compiled._cache = KernelCache(self._function, self._source, options)
                self._dispatcher = compiled
        return self._dispatcher


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile on first call, cache on disk, and release the GIL while running.

    A kernel uses only kernels and constants of its own file, since the cache does not see other
    files change. Pass writable C-contiguous arrays: any other kind compiles again. Let the caller
    allocate: `np.empty` in a kernel is slow both to compile and to load.
    """
    return _Kernel(function)
