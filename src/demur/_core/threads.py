"""A process shares its work among these threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_in_worker = ContextVar("in_worker", default=False)


def core_count() -> int:
    """Give the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count() -> int:
    """Give DEMUR_THREADS, else OMP_NUM_THREADS, and never more than the cores at hand."""
    if _in_worker.get():
        return 1
    asked = os.environ.get("DEMUR_THREADS") or os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(int(asked), core_count())) if asked.isdecimal() else core_count()


def thread_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `work` to each item, in order. A map within a map runs in its caller's thread."""
    items = list(items)
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [work(item) for item in items]
    with ThreadPoolExecutor(threads, initializer=_in_worker.set, initargs=(True,)) as pool:
        return list(pool.map(work, items))


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Let another thread make the next item while the caller uses this one. None is no item."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
