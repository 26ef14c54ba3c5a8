from demur.methods.prepare import prepare
from demur.runner.jobs import job
from demur.settings.table import TableSettings

with job(snakemake):
    settings = TableSettings(data=snakemake.params.files, **snakemake.params.settings)
    prepare(settings, snakemake.output.cases, snakemake.output.table)
