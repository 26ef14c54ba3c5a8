from demur.certified.stages import load_certification, race_and_fit
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    settings = params.settings | params.evidence
    work = load_certification(given.cases, given.table, settings, params.seed)
    race_and_fit(work, snakemake.output.finalists)
