"""Loaded by the tests' installed Python, to stop a job at the worst moment: mid-write.

TRAP is `ACTION:PATH`. It springs when a finished scratch file is to be renamed to PATH.
"""

import errno
import os
import signal
import sys
import time
from pathlib import Path


def spring(event, arguments):
    if event != "os.rename" or not str(arguments[1]).endswith(path):
        return
    if action == "fill":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if action == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if action == "hang" and not Path("trapped").is_symlink():
        Path("trapped").symlink_to(f"{os.getpid()} {os.environ.get('SLURM_JOB_ID')}")
        time.sleep(300)


if "TRAP" in os.environ:
    action, _, path = os.environ["TRAP"].partition(":")
    sys.addaudithook(spring)
