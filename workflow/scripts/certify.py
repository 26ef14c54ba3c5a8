from pathlib import Path

from demur.certify.stages import choose_and_certify, load_certification
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    work = load_certification(given.cases, given.table, params.settings, params.seed)
    folder = Path(snakemake.output.model).parent
    choose_and_certify(
        work, Path(given.finalists), params.race, params.attempt, params.menu, folder
    )
