from demur.certified.stages import load_certification, race_and_fit
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    work = load_certification(
        given.cases, given.table, params.holdout, params.mondrian, params.seed
    )
    race_and_fit(work, params.method, snakemake.output.finalists)
