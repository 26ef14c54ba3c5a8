from pathlib import Path

from demur.certified.attempts import others_than
from demur.certified.stages import choose_and_certify, load_certification
from demur.runner.jobs import job
from demur.settings.certify import Promise

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    promise, folder = Promise(**params.promise), Path(snakemake.output.model).parent
    work = load_certification(
        given.cases, given.table, promise.holdout, promise.mondrian, params.seed
    )
    choose_and_certify(work, given.finalists, promise, others_than(params.attempt), folder)
