from demur._core.files import write_json
from demur.certified.storage.publishing import publish
from demur.runner.jobs import job

with job(snakemake):
    params = snakemake.params
    done = publish(snakemake.input.model, params.folder, params.least_share)
    write_json(snakemake.output.publication, done | {"restorations": params.restorations})
