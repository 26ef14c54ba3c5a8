"""The Snakefile calls this module to read its config, and to surround the jobs of a run."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from snakemake.settings.types import SharedFSUsage

from demur.certify.attempts import place_of, record, withdraw
from demur.config import Config
from demur.errors import InputError
from demur.progress import log, show_progress
from demur.runner.config_text import as_written
from demur.runner.forks import CAN_FORK
from demur.runner.graph.project import Project
from demur.runner.graph.user_files import UserFiles
from demur.runner.lock import BusyError, follow_run, leave_run, running_in
from demur.runner.patches import is_ours, patch_snakemake, quote_interpreter
from demur.runner.preflight import (
    check_config,
    rows_checksums,
    with_bundled_studies,
    with_files_found,
)
from demur.settings.sources import Query

# Each `use rule` reads the Snakefile again. A config that is checked has its queries' checksums.
_CHECKED: dict[str, dict[Query, str | None]] = {}


def open_project(settings: dict[str, Any], workflow: Any, is_imported: bool) -> Project:
    """Read and check the config. Nothing is written, since the run may only be a question."""
    files = UserFiles(workflow)
    named = list(reversed(workflow.overwrite_configfiles or ()))
    arguments = workflow.config_settings.config_args or ()
    with _speaking():
        settings = as_written(settings, [*named, *workflow.configfiles], arguments)
        beside = [Path(file).parent for file in named]
        located = with_files_found(with_bundled_studies(settings), Path(), beside, is_imported)
        config = Config.parse(located)
        text = json.dumps(located, default=str)
        if workflow.is_main_process and text not in _CHECKED:
            _check_workflow(workflow)
            if not os.environ.get("DEMUR_CHECKED"):
                # An importer's rule may yet make or remake a table, and a bucket may hold it.
                check_config(config, Path(), tables=not (is_imported or files.in_storage))
            _CHECKED[text] = rows_checksums(config, is_imported)
    patch_snakemake(_run_jobs, forks=CAN_FORK and workflow.is_main_process)
    return Project(config, files, _CHECKED.get(text, {}))


def _check_workflow(workflow: Any) -> None:
    if workflow.modifier.path_modifier.replace_prefix("results/") != "results/":
        raise InputError(
            "Demur keeps its models and attempts in results/, so its module takes no prefix. "
            "To work in another folder, use `workdir:` or --directory."
        )
    methods = map(str, workflow.deployment_settings.deployment_method)
    if "conda" in methods and not _has_conda():
        raise InputError("There is no conda on the PATH. Install it, or leave out --sdm conda.")


def _has_conda() -> bool:
    """Look for it as Snakemake will call it: in a shell, where it may be a function."""
    return not subprocess.run(["bash", "-c", "type conda"], capture_output=True).returncode


def _run_jobs(workflow: Any, schedule: Callable[[], bool]) -> bool:
    if workflow.dryrun or not any(map(is_ours, workflow.rules)):
        return schedule()
    quote_interpreter()
    if not workflow.is_main_process:
        if SharedFSUsage.INPUT_OUTPUT not in workflow.storage_settings.shared_fs_usage:
            leave_run()  # its lock is on a disk that this machine does not see
        follow_run()
        return schedule()
    with ExitStack() as held:
        has_our_jobs = any(is_ours(job.rule) for job in workflow.dag.needrun_jobs())
        if not follow_run() and (has_our_jobs or not workflow.execution_settings.lock):
            with _speaking():
                held.enter_context(running_in(Path()))
        return _counting_attempts(workflow.dag, schedule)


def _counting_attempts(dag: Any, schedule: Callable[[], bool]) -> bool:
    """They are noted before any job, so that no count depends on the order in which jobs run."""
    new = set(filter(record, _attempts(dag.jobs)))
    is_done = schedule()
    if not is_done:
        cut = (job for job in dag.jobs if dag.needrun(job) and not dag.finished(job))
        for attempt in new.intersection(_attempts(cut)):
            withdraw(attempt)
    return is_done


def _attempts(jobs: Any) -> Iterator[str]:
    """An attempt on a table that is yet to be made or fetched is noted by its own job."""
    for job in jobs:
        is_test = is_ours(job.rule) and job.rule.params.get("attempt")
        if is_test and None not in job.params.checksums:
            yield place_of(job.params.attempt, job.params.checksums)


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
