from demur.runner.jobs import job
from demur.service.scoring import join_parts

with job(snakemake):
    join_parts(snakemake.input.parts, snakemake.output.decisions)
