from demur.runner.jobs import job
from demur.service.scoring import score_part
from demur.settings.table import FileSettings

with job(snakemake):
    params = snakemake.params
    share = slice(int(snakemake.wildcards.part), None, params.parts)
    study = FileSettings(**params.reading)
    score_part(params.model, snakemake.input.chunks, share, snakemake.output.decided, study)
