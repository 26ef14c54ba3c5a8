"""The frame around every script of the workflow."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from demur.errors import InputError
from demur.progress import log, show_progress


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Keep the job's output in its log, and show only progress and a failure's cause."""
    show_progress(snakemake.wildcards.get("study", ""))
    log_path = Path(snakemake.log[0])
    with log_path.open("w", encoding="utf-8") as file, redirect_stdout(file), redirect_stderr(file):
        log.addHandler(logging.StreamHandler(file))
        try:
            yield
        except InputError as error:
            log.error("error: %s", error)
            sys.exit(2)
        except Exception as error:
            traceback.print_exc()
            log.error("failed: %s: %s (more in %s)", type(error).__name__, error, log_path)
            sys.exit(1)
