from demur.reports.smirnov.sst_diagram import sst_diagram
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    save_figure(sst_diagram(), snakemake.output.figure)
