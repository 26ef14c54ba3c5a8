"""The validated configuration, and the functions that all rules share."""

import os
import re
import sys
from pathlib import Path

from demur.certified.attempts import attempt_of, record
from demur.config import ANALYSES
from demur.errors import InputError
from demur.fingerprint import code_checksum, file_checksum, versions
from demur.preflight import check_config, load_config, read_config
from demur.progress import show_progress

HOME = Path(workflow.basedir)
ENVIRONMENT = str(HOME / "envs" / "demur.yaml")


def config_folders():
    """Where a file may be that is not in the working directory: beside the config that names it."""
    if config["studies"] == read_config(HOME / "config.yaml")["studies"]:
        return [HOME]
    given = [Path(file).parent for file in workflow.overwrite_configfiles or ()]
    return [*reversed(given), Path(workflow.workdir_init)]


try:
    CONFIG = load_config(config, Path(), config_folders())
    if workflow.is_main_process and not os.environ.get("DEMUR_CHECKED"):
        show_progress()
        check_config(CONFIG, Path())
except InputError as error:
    print(f"demur: error: {error}", file=sys.stderr)
    sys.exit(2)

STUDIES = {study.name: study for study in CONFIG.studies}

# Libraries sum in a fixed order on one thread. Demur's own threads split whole tasks.
shell.prefix(
    "set -euo pipefail; export DEMUR_THREADS=${{OMP_NUM_THREADS:-1}} OMP_NUM_THREADS=1 "
    "OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 VECLIB_MAXIMUM_THREADS=1; "
)


wildcard_constraints:
    study="|".join(map(re.escape, STUDIES)),


def studies_with(analysis):
    return [name for name, study in STUDIES.items() if getattr(study, analysis) is not None]


def studies_of(paper):
    return [name for name, study in STUDIES.items() if study.paper == paper]


def code(script):
    """A parameter that changes with the script, all of Demur that it imports, and the libraries."""
    return {"source": code_checksum(HOME / "workflow" / "scripts" / f"{script}.py"), **versions()}


def from_study(read):
    """A parameter made by `read` from the job's study. It must be of plain dicts and lists."""
    return lambda wildcards: read(STUDIES[wildcards.study])


def plugin_parameter(plugin):
    """A plug-in's settings and the checksum of its file."""
    file = plugin.source_file()
    return {"plugin": plugin.model_dump(), "checksum": file and file_checksum(file)}


def table_settings(study):
    from demur.settings.table import TableSettings

    settings = study.model_dump(include=set(TableSettings.model_fields))
    return settings | {"data": study.data or generated_table(study)}


def generated_table(study):
    return [f"results/{study.name}/synthetic/table.csv"] if study.synthetic else []


def table_megabytes(study):
    return sum(Path(file).stat().st_size for file in study.data) / 1e6


def memory(per_megabyte):
    """Megabytes for a job: a floor plus a multiple of its table's size, doubled on each retry."""

    def megabytes(wildcards, attempt):
        size = table_megabytes(STUDIES[wildcards.study]) if wildcards.get("study") else 0
        return int((1500 + per_megabyte * size) * 2 ** (attempt - 1))

    return megabytes


def minutes(per_megabyte):
    """A job's time limit: a floor plus a multiple of its table's size, doubled on each retry."""

    def limit(wildcards, attempt):
        size = table_megabytes(STUDIES[wildcards.study]) if wildcards.get("study") else 0
        return int((15 + per_megabyte * size) * 2 ** (attempt - 1))

    return limit


def record_attempts():
    """Before any job, so that the count does not depend on the order in which jobs run."""
    for name in studies_with("certify"):
        record(attempt_of(STUDIES[name], CONFIG.seed))
