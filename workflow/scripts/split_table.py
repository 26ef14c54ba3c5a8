from demur.runner.jobs import job
from demur.service.scoring import split_table
from demur.settings.table import FileSettings

with job(snakemake):
    params = snakemake.params
    study = FileSettings(**params.reading)
    split_table(params.model, params.file, snakemake.output.chunks, study, **params.checks)
