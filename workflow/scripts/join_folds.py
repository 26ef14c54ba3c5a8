from demur._core.files import read_frame, write_frame
from demur.methods.compare.artefacts import joined
from demur.runner.jobs import job

with job(snakemake):
    for table, path in snakemake.output.items():
        write_frame(path, joined(map(read_frame, snakemake.input[table])))
