from demur.certify.publishing import copy_published
from demur.runner.jobs import job

with job(snakemake):
    copy_published(snakemake.params.folder, snakemake.output.model, snakemake.output.certificate)
