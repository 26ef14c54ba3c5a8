# From a study's files to its cases.

from demur.runner.graph.tables import Snapshots, Tables, kept_value, table_settings
from demur.runner.graph.user_files import DOWNLOADED
from demur.settings.sources import SNAPSHOT

tables = Tables(project)
snapshots = Snapshots(project)


# Its checksum settles what the file holds, so no change of code fetches it again.
rule download:
    output:
        table=DOWNLOADED,
    log:
        "results/.logs/download/{key}/{name}.log",
    wildcard_constraints:
        key="[0-9a-f]+",
        name=r"[\w.-]+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        download=tables.download,
        code=code(),
    script:
        "../scripts/download.py"


# The rows are summed up as a run starts, so this and all later jobs rerun only if they change.
rule snapshot:
    input:
        database=snapshots.inputs,
        records=RECORDS,
    output:
        table=SNAPSHOT,
    log:
        "results/.logs/snapshot/{key}/{name}.log",
    wildcard_constraints:
        key="[0-9a-f]+",
        name=r"[\w -]+",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(),
        runtime=request.minutes(),
    params:
        query=snapshots.query,
        rows=snapshots.rows_checksum,
        code=code(),
    script:
        "../scripts/snapshot.py"


rule prepare:
    input:
        tables=tables.inputs,
        records=RECORDS,
    output:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
        checksums="results/{study}/prepared/checksums.json",
    log:
        "results/{study}/logs/prepare.log",
    group:
        project.group("prepare")
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=request.memory(ONE_PASS),
        runtime=request.minutes(ONE_PASS),
    params:
        settings=from_study(table_settings),
        value=from_study(kept_value),
        later=from_study(lambda study: study.later_columns),
        files=tables.paths,
        names=tables.names,
        checksums=tables.checksums,
        code=code("prepare"),
    script:
        "../scripts/prepare.py"
