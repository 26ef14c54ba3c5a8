from pathlib import Path

from demur.certified.stages import choose_and_certify, load_certification
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    work = load_certification(given.cases, given.table, params.settings, params.seed)
    choose_and_certify(work, given.finalists, params.attempt, Path(snakemake.output.model).parent)
