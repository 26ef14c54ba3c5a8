from pathlib import Path

from demur._core.files import write_frame, write_text
from demur.methods.select.summary import Selection
from demur.reports.ruta.cubes import cube_figure, operators_figure
from demur.reports.ruta.search import evolution_figure, population_figure
from demur.reports.ruta.study import StudyResults
from demur.reports.ruta.system import system_figure
from demur.reports.ruta.tables import table1, table1_latex, table2, table2_differences, table2_latex
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    output = snakemake.output
    folders = dict.fromkeys(Path(file).parent for file in snakemake.input.results)
    studies = [
        StudyResults(study["title"], Selection.read(folder), study["published_as"])
        for study, folder in zip(snakemake.params.studies, folders, strict=True)
    ]
    space, errors, differences = table1(studies), table2(studies), table2_differences(studies)
    for table, latex, (csv, tex) in (
        (space, table1_latex(space), output.table1),
        (errors, table2_latex(errors, differences), output.table2),
    ):
        write_frame(csv, table)
        write_text(tex, latex)
    write_frame(output.differences, differences)
    save_figure(cube_figure(studies), output.cube)
    save_figure(operators_figure(snakemake.params.seed), output.operators)
    save_figure(evolution_figure(studies), output.evolution)
    save_figure(population_figure(studies), output.population)
    save_figure(system_figure(studies), output.system)
