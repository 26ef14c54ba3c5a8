"""This module holds every change that Demur makes to Snakemake, for want of a setting.

They are written for the one minor version that pyproject.toml allows, and
tests/workflow/test_patches.py tells when one no longer applies. A rule that is not Demur's runs
as it would without them.
"""

import shlex
import sys
from collections.abc import AsyncIterator, Callable, Iterable
from functools import cache, partial
from inspect import signature
from pathlib import Path
from typing import Any

from snakemake.jobs import GroupJob, Job
from snakemake.persistence import PersistenceBase
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake.script import PythonScript

from demur._core.checksums import imports_of
from demur.runner.bundle import SCRIPTS
from demur.runner.forks import ONE_THREAD, SERVER

Run = Callable[[Any, Callable[[], bool]], bool]


def is_ours(holder: Any) -> bool:
    """Tell it of a rule or a script by its parameter `code`, whatever an importer has named it."""
    code = holder.params.get("code")
    return isinstance(code, dict) and "demur" in code


@cache
def patch_snakemake(run: Run, forks: bool) -> None:
    """`run` is given the workflow, and a function that runs its jobs and tells if all went well."""
    _start_scripts(forks)
    _ignore_times_of_scripts()
    _let_tables_move()
    _surround_jobs(run)


def track_parameters_by_name(rules: Iterable[Any]) -> None:
    """Snakemake compares a rule's parameters as a set of values, and so misses two that swap."""

    def by_name(params: dict[str, Any]) -> Callable[[Any], dict[str, Any]]:
        return lambda wildcards: {
            name: value(wildcards) if callable(value) else value
            for name, value in params.items()
            if not callable(value) or len(signature(value).parameters) == 1
        }

    for rule in filter(is_ours, rules):
        if not rule.params.get("by_name"):
            rule.set_params(by_name=by_name(dict(rule.params.items())))


def quote_interpreter() -> None:
    """Snakemake puts the interpreter's path into shell commands as it stands, spaces and all.

    An ordinary path stays as it is. With any other, Snakemake could start no script at all.
    """
    sys.executable = shlex.quote(sys.executable)


def report_failures_of_groups() -> None:
    """This is for Demur's logger, and changes only what is logged."""
    log_error = GroupJob.log_error

    # Snakemake logs the executor's message for a single job, but drops it for a group.
    def with_message(job: Any, msg: str | None = None, **details: Any) -> None:
        log_error(job, msg, rule_msg=msg, **details)

    GroupJob.log_error = with_message
    # The Slurm plugin 2.8 words a failed submission by `job.rule.name`. A group has no rule, so
    # the failure is never reported, and the run waits for ever.
    GroupJob.rule = property(lambda job: job)


def _start_scripts(forks: bool) -> None:
    """Our scripts start as forks where they can, and their libraries always get one thread."""
    in_a_shell = PythonScript.execute_script

    def execute_script(script: Any, fname: str, edit: bool = False) -> None:
        if not is_ours(script):
            return in_a_shell(script, fname, edit)
        variables = ONE_THREAD | {"DEMUR_THREADS": str(script.threads)}
        software = script.conda_env or script.container_img or script.env_modules
        if software or script.bench_record or not forks:
            script._execute_cmd = partial(script._execute_cmd, additional_envvars=variables)
            return in_a_shell(script, fname, edit)
        modules = ["snakemake.iocontainers", *imports_of(SCRIPTS / script.path.get_filename())]
        SERVER.run(fname, modules, variables | {"TMPDIR": script.resources.tmpdir})

    PythonScript.execute_script = execute_script


def _ignore_times_of_scripts() -> None:
    """Ours count by the checksum in `code`, so that a reinstall reruns nothing."""
    older_outputs = Job.outputs_older_than_script_or_notebook

    async def unless_ours(job: Any) -> AsyncIterator[str]:
        if not is_ours(job.rule):
            async for output in older_outputs(job):
                yield output

    Job.outputs_older_than_script_or_notebook = unless_ours


def _let_tables_move() -> None:
    """An ancient input of ours counts by its name and checksum, and not by its folder."""
    input_changed = PersistenceBase._input_changed

    def unless_moved(records: Any, job: Any, file: str | None = None) -> bool:
        has_changed = input_changed(records, job, file)
        if not (has_changed and is_ours(job.rule)):
            return has_changed
        free = {Path(path).name for path in job.input if path.is_ancient}

        def placed(paths: list[str]) -> list[str]:
            return sorted(Path(path).name if Path(path).name in free else path for path in paths)

        return placed(records.input(file)) != placed(records._input(job))

    PersistenceBase._input_changed = unless_moved


def _surround_jobs(run: Run) -> None:
    """Snakemake calls no `onstart` or `onerror` of a module, nor any within a cluster's job."""
    schedule = JobScheduler.schedule
    JobScheduler.schedule = lambda scheduler: run(scheduler.workflow, partial(schedule, scheduler))
