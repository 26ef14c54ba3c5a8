from demur.certified.publishing import publish
from demur.files import write_json
from demur.jobs import job

with job(snakemake):
    done = publish(snakemake.input.model, snakemake.params.folder, snakemake.params.least_share)
    write_json(snakemake.output.publication, done)
