from demur.certify.scattering import start
from demur.certify.stages import load_certification
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    settings = params.settings | params.evidence
    work = load_certification(given.cases, given.table, settings, params.seed)
    start(work, params.scattered, snakemake.output.course, snakemake.output.rows)
