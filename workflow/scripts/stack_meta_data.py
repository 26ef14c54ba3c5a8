from demur._core.files import read_frame, write_frame
from demur.methods.compare.meta_data import stack
from demur.runner.jobs import job

with job(snakemake):
    meta_data = stack(read_frame(snakemake.input.out_of_fold), read_frame(snakemake.input.scores))
    write_frame(snakemake.output.meta_data, meta_data)
