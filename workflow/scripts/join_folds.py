from demur._core.files import read_frame, write_frame
from demur.methods.compare.artefacts import joined
from demur.runner.jobs import job

with job(snakemake):
    write_frame(snakemake.output.scores, joined(map(read_frame, snakemake.input.scores)))
    write_frame(snakemake.output.settings, joined(map(read_frame, snakemake.input.settings)))
