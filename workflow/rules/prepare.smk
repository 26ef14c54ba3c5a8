# From a study's files to its cases.


# A user's files count by checksum, not as inputs: Snakemake takes braces in a path for wildcards,
# and would miss a file replaced by an older one.
rule prepare:
    input:
        generated=from_study(generated_table),
        records=RECORDS,
    output:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
    log:
        "results/{study}/logs/prepare.log",
    group:
        "prepare"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=memory("prepare"),
        runtime=minutes("prepare"),
    params:
        settings=from_study(table_settings),
        files=table_files,
        checksums=from_study(table_checksums),
        code=code("prepare"),
    script:
        "../scripts/prepare.py"
