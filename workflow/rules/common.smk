# The validated configuration, and the functions that all rules share.

import re
from inspect import signature
from pathlib import Path

from snakemake.script import PythonScript

from demur.certify.attempts import attempt_of, menu_of, record, withdraw
from demur.certify.publishing import restorations
from demur.config import STUDY_NAME, Config
from demur._core.checksums import file_checksum, imports_of
from demur.runner.config_text import as_written
from demur.runner.fingerprint import code_checksum, plugin_checksum, versions
from demur.runner.forks import CAN_FORK, ONE_THREAD, SERVER
from demur.runner.hooks import checked_config, join_run
from demur.settings.table import TableSettings

HOME = Path(workflow.basedir)
# Snakemake reads this path as a template, in which a brace must be doubled.
ENVIRONMENT = re.sub(r"[{}]", r"\g<0>\g<0>", str(HOME / "envs" / "demur.yaml"))

CONFIG_FILES = [*reversed(workflow.overwrite_configfiles or ()), *workflow.configfiles]
CONFIG = checked_config(as_written(config, CONFIG_FILES), workflow)
STUDIES = {study.name: study for study in CONFIG.studies}
NEW_ATTEMPTS = {}
RECORDS = Path(".snakemake/demur/records")

shell.prefix(
    "set -euo pipefail; export DEMUR_THREADS=${{OMP_NUM_THREADS:-1}} "
    + " ".join(map("=".join, ONE_THREAD.items()))
    + "; "
)


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),


def studies_with(analysis):
    return [name for name, study in STUDIES.items() if getattr(study, analysis) is not None]


def studies_of(paper):
    return [name for name, study in STUDIES.items() if study.paper == paper]


def code(script):
    """A parameter that changes with the script, all of Demur that it imports, and the libraries."""
    file = HOME / "workflow" / "scripts" / f"{script}.py"
    return {"source": code_checksum(file), **versions(file)}


def from_study(read):
    """A parameter made by `read` from the job's study. It must be of plain dicts and lists."""
    return lambda wildcards: read(STUDIES[wildcards.study])


def track_parameters_by_name():
    """Snakemake compares a rule's parameters as a set of values, and so misses two that swap."""

    def by_name(params):
        return lambda wildcards: {
            name: value(wildcards) if callable(value) else value
            for name, value in params.items()
            if not callable(value) or len(signature(value).parameters) == 1
        }

    for each in workflow.rules:
        if each.params:
            each.set_params(by_name=by_name(dict(each.params.items())))


def plugin_parameter(plugin):
    """A plug-in's settings and the checksum of its code."""
    return {"plugin": plugin.model_dump(), "checksum": plugin_checksum(plugin.location[0])}


def table_settings(study):
    return study.model_dump(include=set(TableSettings.model_fields) - {"data"})


def table_files(wildcards, input):
    """Snakemake does not track a parameter made from `input`, so a table is free to move."""
    return STUDIES[wildcards.study].data or list(input.generated)


def table_checksums(study):
    return [[Path(file).name, file_checksum(file)] for file in study.data]


def generated_table(study):
    return [f"results/{study.name}/synthetic/table.csv"] if study.synthetic else []


# Read before any job, since Snakemake deletes a job's outputs and then asks for its parameters.
RESTORATIONS = {
    name: restorations(Path(f"results/{name}/certify/publication.json"), Path("results", name))
    for name in studies_with("certify")
}


def fork_scripts():
    """Snakemake has no setting for how a script's interpreter starts."""
    in_a_shell = PythonScript.execute_script

    def execute_script(script, file, edit=False):
        if script.conda_env or script.container_img or script.env_modules:
            return in_a_shell(script, file, edit)
        modules = ["snakemake.iocontainers", *imports_of(Path(script.local_path))]
        variables = {"DEMUR_THREADS": str(script.threads), "TMPDIR": script.resources.tmpdir}
        SERVER.run(file, modules, variables)

    PythonScript.execute_script = execute_script


def begin_run():
    join_run()
    if CAN_FORK:
        fork_scripts()
    # Before any job, so that the count does not depend on the order in which jobs run.
    for job in workflow.dag.jobs:
        if job.rule.name == "test":
            attempt = attempt_of(STUDIES[job.wildcards.study], CONFIG.seed)
            if record(attempt):
                NEW_ATTEMPTS[job] = attempt


def end_failed_run():
    for job, attempt in NEW_ATTEMPTS.items():
        if workflow.dag.needrun(job) and not workflow.dag.finished(job):
            withdraw(attempt)
