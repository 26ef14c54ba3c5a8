"""From a study's files to its cases."""


# A user's files count by checksum, not as inputs: Snakemake takes braces in a path for wildcards,
# and would miss a file replaced by an older one.
rule prepare:
    input:
        generated=from_study(generated_table),
    output:
        cases="results/{study}/prepared/cases.parquet",
        table="results/{study}/prepared/table.json",
    log:
        "results/{study}/logs/prepare.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(20),
        runtime=minutes(0.05),
    params:
        settings=from_study(table_settings),
        checksums=from_study(lambda study: [file_checksum(file) for file in study.data]),
        code=code("prepare"),
    script:
        "../scripts/prepare.py"
