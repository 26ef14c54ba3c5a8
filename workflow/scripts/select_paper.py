from demur._core.files import write_frame, write_text
from demur.reports.ruta.cubes import cube_figure, operators_figure
from demur.reports.ruta.search import evolution_figure, population_figure
from demur.reports.ruta.study import read_studies
from demur.reports.ruta.system import system_figure
from demur.reports.ruta.tables import table1, table1_latex, table2, table2_differences, table2_latex
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    output = snakemake.output
    studies = read_studies(snakemake.params.studies, snakemake.input.results)
    space = table1(studies)
    errors = table2(studies)
    differences = table2_differences(studies)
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
