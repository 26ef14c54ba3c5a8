"""A kernel is a function that Numba compiles."""

from collections.abc import Callable
from typing import Any

from numba import njit

from demur._core.kernel_cache import keep_on_disk


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile with Numba, cached on disk and free of the interpreter lock."""
    # Left unset, fastmath would be that of whichever caller came first.
    options = {"nogil": True, "error_model": "numpy", "fastmath": False, **options}

    def compiler(function: Callable[..., Any]) -> Any:
        compiled: Any = njit(**options)(function)
        if compiled is not function:  # which it is under NUMBA_DISABLE_JIT
            keep_on_disk(compiled, options)
        return compiled

    return compiler if function is None else compiler(function)
