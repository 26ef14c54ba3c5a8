"""This makes Numba's disk cache safe for kernels that span files and jobs that start together.

Numba's own cache looks at a kernel's file alone, and numbers its entries in an index that two
processes can overwrite. Here each entry is one file, named for everything that it was made from.
It begins with a checksum, since damaged machine code would crash or give wrong answers.

So machines can share a cache: an entry is reused only with the same source, processor type, vector
width, library versions and Numba settings. A damaged one is compiled again.
"""

import hashlib
import inspect
import json
import os
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numba.cpython.hashing  # defines the only symbols that compiled code needs beside the runtime
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from demur._core.checksums import kernel_checksum
from demur._core.files import replacing
from demur._core.simd import WIDTH

_LONGEST_WAIT_SECONDS = 120  # the other process may have been paused
# Those of Numba's settings that change what a kernel computes, or how fast.
_COMPILER_SETTINGS = (
    "BOUNDSCHECK",
    "DEBUGINFO_DEFAULT",
    "LOOP_VECTORIZE",
    "OPT",
    "SLP_VECTORIZE",
    "USING_SVML",
)


def keep_on_disk(dispatcher: Any, options: dict[str, Any]) -> None:
    """Cache a compiled function where Numba would. With no writable place, it is not cached."""
    try:
        cache = _Cache(dispatcher.py_func, options)
    except RuntimeError:
        return
    compile_now = dispatcher.compile

    def compile_in_turn(signature: Any) -> Any:
        with global_compiler_lock, ExitStack() as turn:
            entry = cache.entry(signature, dispatcher.targetctx.codegen())
            if not (entry.exists() or dispatcher.is_compiling):
                turn.enter_context(_turn(entry.with_suffix(".lock")))
            return compile_now(signature)

    dispatcher._cache = cache
    dispatcher.compile = compile_in_turn


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function)
        source = Path(inspect.getfile(function))
        python = self._impl.filename_base.rpartition(".")[2]
        self.family = f"{source.stem}.{function.__name__}.{python}"
        self.edition = _digest([kernel_checksum(source), numba.__version__])
        settings = json.dumps(options, sort_keys=True, default=sorted)
        self.identity = [function.__code__.co_firstlineno, settings]

    def entry(self, signature: Any, codegen: Any) -> Path:
        key = _digest([self.identity, _toolchain(), self._index_key(signature, codegen)])
        return Path(self.cache_path, f"{self.family}.{self.edition}.{key}.nbc")

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports all that it can compile, which takes a quarter of a second."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved = self.entry(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, _, pickled = saved.partition(b"\n")
        if checksum != _checksum(pickled):
            return None
        return self._impl.rebuild(context, pickle.loads(pickled))

    def _save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        with suppress(OSError):  # a full disk costs only time
            for other in Path(self.cache_path).glob(f"{self.family}.*"):
                if self.edition not in other.name:
                    other.unlink(missing_ok=True)
            pickled = dumps(self._impl.reduce(compiled))
            with replacing(self.entry(signature, compiled.codegen)) as scratch:
                scratch.write_bytes(_checksum(pickled) + b"\n" + pickled)


def _toolchain() -> list[Any]:
    """Give what shapes the machine code, but is not in Numba's own key.

    The vector width follows the node's processor, even where Numba compiles for a generic one.
    """
    settings = [getattr(numba.config, name) for name in _COMPILER_SETTINGS]
    return [WIDTH, llvmlite.__version__, np.__version__, settings]


@contextmanager
def _turn(lock: Path) -> Iterator[None]:
    """Wait for a process that is compiling the same entry, so as to load it instead."""
    with ExitStack() as held:
        with suppress(OSError):  # with no lock, both compile, which is safe
            if os.name == "posix":
                _wait_for(held.enter_context(lock.open("wb")))
        yield
        with suppress(OSError):
            lock.unlink()


def _wait_for(file: Any) -> None:
    import fcntl

    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(0.05)


def _checksum(pickled: bytes) -> bytes:
    return hashlib.sha256(pickled).hexdigest().encode()


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
