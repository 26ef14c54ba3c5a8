from pathlib import Path

from demur._core.files import read_frame
from demur.methods.across.designs import gather_designs
from demur.runner.jobs import job

with job(snakemake):
    studies = zip(snakemake.params.studies, map(read_frame, snakemake.input), strict=True)
    gather_designs(studies).write(Path(snakemake.output.results).parent)
