from demur._core.files import read_frame, write_frame
from demur.datasets.roadside import TARGET
from demur.methods.compare.evaluation import best_possible
from demur.runner.jobs import job

with job(snakemake):
    truth = read_frame(snakemake.input.table)[TARGET]
    probabilities = read_frame(snakemake.input.probabilities)
    write_frame(snakemake.output.sweep, best_possible(truth, probabilities))
