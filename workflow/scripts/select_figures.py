from pathlib import Path

from demur.jobs import job
from demur.methods.select_summary import Selection
from demur.reports.ruta.search import evolution_figure, population_figure, system_figure
from demur.reports.ruta.study import StudyResults
from demur.reports.style import save_figure

with job(snakemake):
    results = Selection.read(Path(snakemake.input.summary).parent)
    studies = [StudyResults(snakemake.params.title, results)]
    save_figure(evolution_figure(studies), snakemake.output.evolution)
    save_figure(population_figure(studies), snakemake.output.population)
    save_figure(system_figure(studies), snakemake.output.system)
