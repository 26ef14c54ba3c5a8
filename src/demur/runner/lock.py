"""A folder has one run at a time, and no job outlives its run.

A run holds a lock that the operating system drops however the run ends. It writes its name into
the locked file, and hands the name down to its jobs, which stop once that run is over.
"""

import fcntl
import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from demur._core.files import remove_partial_files
from demur.progress import log

_RUN = "DEMUR_RUN"
_WATCH_SECONDS = 0.25


class BusyError(OSError):
    """Another run is at work in the folder."""


@contextmanager
def running_in(folder: Path) -> Iterator[None]:
    """Make this process the folder's one run, and clear away what killed jobs leave."""
    path = folder.absolute() / "results" / ".lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    host = socket.gethostname()
    name = f"process {os.getpid()} on {host}, since {datetime.now():%Y-%m-%d %H:%M:%S}"
    with path.open("a+b", buffering=0) as file:
        _take(file, path)
        was_killed = path.stat().st_size > 0
        file.truncate(0)
        if was_killed:
            time.sleep(4 * _WATCH_SECONDS)  # for its jobs to notice
        remove_partial_files(path.parent)  # first, since they may be what fills the disk
        file.write(name.encode())
        os.fsync(file.fileno())
        os.environ[_RUN] = json.dumps({"path": str(path), "name": name, "host": host})
        try:
            yield
        finally:
            del os.environ[_RUN]
            remove_partial_files(path.parent)
            file.truncate(0)


def follow_run() -> bool:
    """Tell whether a run started this process, and if so end it as soon as that run is over."""
    if _RUN not in os.environ:
        return False
    run = json.loads(os.environ[_RUN])

    def stop_if_over() -> None:
        if _is_over(Path(run["path"]), run["name"], run["host"]):
            os._exit(1)  # without tidying up: the files may by now be another run's

    def watch() -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            stop_if_over()

    stop_if_over()
    threading.Thread(target=watch, daemon=True).start()
    return True


def leave_run() -> None:
    """Make this process and its children independent of the run that started it."""
    os.environ.pop(_RUN, None)


def _take(file: IO[Any], path: Path) -> None:
    for _ in range(5):  # a job that checks on its run holds the lock for an instant
        try:
            return fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        except OSError:
            return log.warning("this file system has no locks, so a second run would end this one")
    raise BusyError(
        f"Another run is at work in {path.parent} ({path.read_text('utf-8') or 'starting'}). "
        "Wait for it, stop it, or use another folder."
    )


def _is_over(path: Path, name: str, host: str) -> bool:
    # No other fault proves anything: the lock is held, or a shared disk is slow to answer.
    with suppress(OSError):
        try:
            file = path.open("rb")
        except FileNotFoundError:
            return True
        with file:
            if file.read() != name.encode():
                return True
            if host == socket.gethostname():  # some clusters do not share locks between nodes
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return True
    return False
