from pathlib import Path

from demur._core.files import read_json
from demur.methods.select.summary import Selection
from demur.runner.jobs import job

with job(snakemake):
    selection = Selection.gather(map(read_json, snakemake.input.parts))
    selection.write(Path(snakemake.output.summary).parent)
