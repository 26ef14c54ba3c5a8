"""Every script of the workflow runs within this frame."""

import gc
import logging
import resource
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from demur.errors import InputError
from demur.progress import log, show_progress
from demur.runner.lock import follow_run

# A script's imports follow this one. They make much that lasts and little garbage, so searching it
# for cycles, then and again at exit, would be a third of a short job's time.
gc.disable()


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Keep the job's output in its log, and show only progress and a failure's cause."""
    gc.freeze()
    gc.enable()
    follow_run()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, not when its threads have finished
    show_progress(snakemake.wildcards.get("study", ""), sys.stderr)
    log_path = Path(snakemake.log[0])
    with log_path.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        log.addHandler(logging.StreamHandler(file))
        try:
            yield
        except InputError as error:
            log.error("error: %s", " ".join(str(error).split()))
            sys.exit(2)
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            log.error("failed: %s (more in %s)", cause, log_path)
            traceback.print_exc()
            sys.exit(1)
        finally:
            print(snakemake.rule, _usage())


def _usage() -> str:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"used {usage.ru_utime + usage.ru_stime:.2f} CPU seconds and {megabytes:.0f} MB"
