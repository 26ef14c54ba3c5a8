from demur._core.files import write_frame
from demur.datasets.roadside import generate_roadside
from demur.runner.jobs import job

with job(snakemake):
    roadside = generate_roadside()
    write_frame(snakemake.output.table, roadside.table)
    write_frame(snakemake.output.probabilities, roadside.probabilities)
