"""What the Snakefile calls: to read its config, which changes nothing, and before the first job."""

import atexit
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from demur.config import Config
from demur.errors import InputError
from demur.progress import log, show_progress
from demur.runner.lock import BusyError, follow_run, running_in
from demur.runner.preflight import check_config, with_files_found


def checked_config(given: dict[str, Any], workflow: Any) -> Config:
    beside = [Path(file).parent for file in reversed(workflow.overwrite_configfiles or ())]
    with _speaking():
        config = Config.parse(with_files_found(given, Path(), beside))
        if workflow.is_main_process and not os.environ.get("DEMUR_CHECKED"):
            check_config(config, Path())
        methods = map(str, workflow.deployment_settings.deployment_method)
        if workflow.is_main_process and "conda" in methods and not _has_conda():
            raise InputError("There is no conda on the PATH. Install it, or leave out --sdm conda.")
    return config


def join_run() -> None:
    """Follow the run that started this process, or else hold the folder's lock until it ends."""
    # Snakemake puts the interpreter's path into shell commands as it stands, spaces and all.
    sys.executable = shlex.quote(sys.executable)
    if not follow_run():
        with _speaking(), ExitStack() as held:
            held.enter_context(running_in(Path()))
            atexit.register(held.pop_all().close)


def _has_conda() -> bool:
    """As Snakemake will call it: in a shell, where it may be a function."""
    return not subprocess.run(["bash", "-c", "type conda"], capture_output=True).returncode


@contextmanager
def _speaking() -> Iterator[None]:
    """Show Demur's notices meanwhile, and end Snakemake on a refusal, with no traceback."""
    level = log.level
    show_progress()
    try:
        yield
    except (InputError, BusyError) as error:
        log.error("error: %s", error)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        log.removeHandler(log.handlers[-1])
        log.setLevel(level)
