from pathlib import Path

from demur.files import read_json
from demur.jobs import job
from demur.methods.select_summary import Selection

with job(snakemake):
    selection = Selection.gather(map(read_json, snakemake.input.parts))
    selection.write(Path(snakemake.output.summary).parent)
