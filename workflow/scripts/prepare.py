from demur.jobs import job
from demur.methods.prepare import prepare
from demur.settings.table import TableSettings

with job(snakemake):
    settings = TableSettings(**snakemake.params.settings)
    prepare(settings, snakemake.output.cases, snakemake.output.table)
