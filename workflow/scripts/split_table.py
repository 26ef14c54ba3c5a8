from pathlib import Path

from demur.runner.jobs import job
from demur.service.scoring import split_table
from demur.settings.table import FileSettings

with job(snakemake):
    params = snakemake.params
    folder = Path(snakemake.output.chunks)
    study = FileSettings(**params.reading)
    split_table(params.model, params.file, params.parts, folder, study, **params.checks)
