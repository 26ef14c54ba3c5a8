"""The validated configuration, and the functions that all rules share."""

import re
import sys
from pathlib import Path

from demur.errors import InputError
from demur.fingerprint import code_checksum, file_checksum
from demur.preflight import load_config

HOME = Path(workflow.basedir)
ENVIRONMENT = str(HOME / "envs" / "demur.yaml")

try:
    CONFIG = load_config(config, HOME, read_tables=workflow.is_main_process)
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
    """A parameter that changes with the script and with all of Demur that it imports."""
    return code_checksum(HOME / "workflow" / "scripts" / f"{script}.py")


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
