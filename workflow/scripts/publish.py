from demur.certified.publishing import publish
from demur.files import write_json
from demur.jobs import job

with job(snakemake):
    params = snakemake.params
    done = publish(snakemake.input.model, params.folder, params.least_share)
    write_json(snakemake.output.publication, done | {"restorations": params.restorations})
