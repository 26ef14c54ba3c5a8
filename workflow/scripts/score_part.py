from pathlib import Path

from demur.certified.service.scoring import score_part
from demur.runner.jobs import job

with job(snakemake):
    chunks = Path(snakemake.input.chunks, snakemake.wildcards.part)
    score_part(snakemake.params.model, chunks, Path(snakemake.output.decided))
