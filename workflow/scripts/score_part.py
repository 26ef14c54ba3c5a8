from pathlib import Path

from demur.runner.jobs import job
from demur.service.scoring import score_part
from demur.settings.table import FileSettings

with job(snakemake):
    chunks = Path(snakemake.input.chunks, snakemake.wildcards.part)
    study = FileSettings(**snakemake.params.reading)
    score_part(snakemake.params.model, chunks, Path(snakemake.output.decided), study)
