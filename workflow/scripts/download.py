from demur.runner.jobs import job
from demur.settings.downloads import Download

with job(snakemake):
    Download(**snakemake.params.download).save(snakemake.output.table)
