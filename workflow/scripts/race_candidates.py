from demur.certify.scattering import gather
from demur.certify.stages import load_certification, race_and_fit
from demur.runner.jobs import job

with job(snakemake):
    given, params, path = snakemake.input, snakemake.params, snakemake.output.finalists
    if given.get("course"):
        gather(given.course, given.rows, given.folds, given.fits, path)
    else:
        settings = params.settings | params.evidence
        race_and_fit(load_certification(given.cases, given.table, settings, params.seed), path)
