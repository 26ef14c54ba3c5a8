from demur.certified.service.scoring import join_parts
from demur.runner.jobs import job

with job(snakemake):
    join_parts(snakemake.input.parts, snakemake.output.decisions)
