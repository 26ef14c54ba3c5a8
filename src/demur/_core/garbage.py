"""Python searches for garbage less often in a process that is Demur's own."""

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 500_000


def collect_rarely() -> None:
    """Imports make much that lasts. Searching it, often and again at exit, would double a start."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
