from pathlib import Path

from demur.certified.service.scoring import split_table
from demur.runner.jobs import job

with job(snakemake):
    params = snakemake.params
    split_table(
        params.model, params.file, params.parts, Path(snakemake.output.chunks), **params.checks
    )
