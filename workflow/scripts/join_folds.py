from demur.files import read_frame, write_frame
from demur.jobs import job
from demur.methods.artefacts import joined

with job(snakemake):
    write_frame(snakemake.output.scores, joined(map(read_frame, snakemake.input.scores)))
    write_frame(snakemake.output.settings, joined(map(read_frame, snakemake.input.settings)))
