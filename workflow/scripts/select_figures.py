from pathlib import Path

from demur.methods.select.summary import Selection
from demur.reports.ruta.search import evolution_figure, population_figure
from demur.reports.ruta.study import StudyResults
from demur.reports.ruta.system import system_figure
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    results = Selection.read(Path(snakemake.input.summary).parent)
    studies = [StudyResults(snakemake.params.title, results)]
    save_figure(evolution_figure(studies), snakemake.output.evolution)
    save_figure(population_figure(studies), snakemake.output.population)
    if "greedy" in set(results.summary.design):
        studies.append(StudyResults(snakemake.params.title, results, design="greedy"))
    save_figure(system_figure(studies), snakemake.output.system)
