"""Runs a daemon. On SIGTERM, kills it and all that it has started at once, as a power cut would."""

import ctypes
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

PR_SET_CHILD_SUBREAPER = 36


def power_cut(*_):
    while family := psutil.Process().children(recursive=True):
        for number in (signal.SIGSTOP, signal.SIGKILL):  # so that none reports another's end
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(number)
        psutil.wait_procs(family, timeout=1)
    sys.exit()


if __name__ == "__main__":
    # Slurm's job steps leave their parent. They then become this process's children.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, power_cut)
    subprocess.Popen(sys.argv[1:], preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_DFL))
    signal.pause()
