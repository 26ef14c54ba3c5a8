"""Loaded by the tests' installed Python, to stop a job at the worst moment: mid-write.

TRAP is `ACTION:PATH`. It springs when a finished scratch file is to be renamed to PATH.
HURRY keeps the Slurm plugin from waiting ten seconds longer each time that no job has ended.
"""

import errno
import os
import signal
import subprocess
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
    if action == "swell":
        swell()
    if action == "hang" and not Path("trapped").is_symlink():
        Path("trapped").symlink_to(f"{os.getpid()} {os.environ.get('SLURM_JOB_ID')}")
        time.sleep(600)


def swell():
    """To just over the memory that the first Slurm job to come here asked for."""
    note = Path("megabytes")
    if is_first := not note.exists():
        job = ["squeue", "--noheader", "--format=%m", "--job", os.environ["SLURM_JOB_ID"]]
        note.write_bytes(subprocess.check_output(job))
    held = b"." * 2**20 * int(note.read_text().strip().removesuffix("M"))
    time.sleep(120 if is_first else 3)
    del held


if "TRAP" in os.environ:
    action, _, path = os.environ["TRAP"].partition(":")
    sys.addaudithook(spring)
if "HURRY" in os.environ:
    import asyncio

    sleep = asyncio.sleep
    asyncio.sleep = lambda seconds, result=None: sleep(min(seconds, 2), result)
