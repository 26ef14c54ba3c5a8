from demur._core.files import write_frame
from demur.runner.jobs import job
from demur.tables.roadside import generate_roadside

with job(snakemake):
    roadside = generate_roadside()
    write_frame(snakemake.output.table, roadside.table)
    write_frame(snakemake.output.probabilities, roadside.probabilities)
