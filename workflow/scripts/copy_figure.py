import shutil

from demur._core.files import replacing
from demur.runner.jobs import job

with job(snakemake):
    for original, copy in zip(snakemake.input.figure, snakemake.output.figure, strict=True):
        with replacing(copy) as scratch:
            shutil.copyfile(original, scratch)
