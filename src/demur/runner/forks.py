"""A job's script starts as a fork of a process that has already imported its libraries.

Importing them takes longer than most jobs on a small table. Each job is still a process of its
own, and the server runs no job's code, so no job sees anything of another.

Plug-ins are loaded only in a job. Jobs in a conda environment, a container or a cluster's
submission start a new Python, and write the same bytes as a fork with the same libraries.
"""

import atexit
import multiprocessing
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

CAN_FORK = sys.platform == "linux"  # the system libraries of macOS do not survive it
# Libraries sum in a fixed order on one thread. Demur's own threads split whole tasks.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_COMMAND = sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"


class ForkServer:
    """The server starts when first needed, again if it was killed, and ends with this process."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def started(self, *modules: str) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.requests, theirs = socket.socketpair()
            with theirs:
                command = [*_COMMAND, *modules]
                environment = os.environ | ONE_THREAD
                self.process = subprocess.Popen(command, stdin=theirs.fileno(), env=environment)
            atexit.register(self.process.wait)  # so that the jobs' CPU time counts as the run's
            atexit.register(self.process.kill)
        return self.process

    def run(self, script: str, modules: list[str], variables: dict[str, str]) -> None:
        """Wait for a script that imports these modules, and fail as `check_call` would."""
        ours, theirs = multiprocessing.Pipe()
        with ours:
            with self.lock, theirs, suppress(ConnectionError):
                server = self.started()
                socket.send_fds(self.requests, [b"."], [theirs.fileno()])
            try:
                ours.send((modules, script, Path.cwd(), os.environ | ONE_THREAD | variables))
                status = ours.recv()
            except (EOFError, ConnectionError):
                status = server.wait() or 1
        if status:
            raise subprocess.CalledProcessError(status, script)


SERVER = ForkServer()


def serve() -> None:
    """Standard input brings a connection for each job, on which its exit status goes back."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # no waiting job starts after Ctrl-C
    requests = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _load(["demur.runner.jobs", *sys.argv[1:]])
    running: dict[Any, tuple[Any, Connection]] = {}
    while True:
        for ready in wait([requests, *running]):
            if ready is not requests:
                job, client = running.pop(ready)
                job.join()
                with client, suppress(ConnectionError):
                    client.send(job.exitcode)
            elif descriptors := socket.recv_fds(requests, 1, 1)[1]:
                client = Connection(descriptors[0])
                modules, *request = client.recv()
                _load(modules)
                job = _forked(requests, *request)
                running[job.sentinel] = job, client
            else:
                os._exit(0)  # a job that is left stops by itself, since its run is over


def _forked(requests: socket.socket, script: str, folder: Path, variables: dict[str, str]) -> Any:
    def run() -> None:
        requests.close()
        os.chdir(folder)
        os.environ.update(variables)
        tempfile.tempdir = None
        try:
            runpy.run_path(script, run_name="__main__")
        finally:
            _run_exit_handlers()

    job = multiprocessing.get_context("fork").Process(target=run, name=script)
    job.start()
    return job


def _run_exit_handlers() -> None:
    """They stop a plug-in's idle workers, for which `multiprocessing` would otherwise wait.

    Python has no public call for this but its whole exit, which adds a tenth of a second to a job.
    """
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def _load(modules: Iterable[str]) -> None:
    for module in modules:
        with suppress(Exception):  # a name that is no module, or a fault for the job to report
            import_module(module)
    if "numba" in sys.modules:
        _start_numba()


@cache
def _start_numba() -> None:
    """It loads most of itself only when the first kernel is called."""
    sys.modules["numba"].njit(lambda: None)()
