from pathlib import Path

from demur._core.files import read_frame, read_json, write_text
from demur.reports.across.tables import Overview
from demur.reports.findings import across, papers
from demur.reports.findings.markdown import markdown
from demur.reports.papers.judgement import read_claims
from demur.reports.ruta.study import read_studies
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    params = snakemake.params
    blocks = []
    for claims in map(read_claims, files.smirnov_claims):
        titles = params.smirnov_titles
        summaries = dict(zip(titles, map(read_frame, files.summaries), strict=True))
        validities = dict(zip(titles, map(read_frame, files.validities), strict=True))
        blocks += [papers.verdicts("The first paper's claims", claims, with_figures=False)]
        blocks += [papers.table1(summaries), *papers.rare_classes(validities)]
    for claims in map(read_claims, files.ruta_claims):
        blocks += [papers.verdicts("The second paper's claims", claims, with_figures=True)]
        studies = read_studies(params.ruta_studies, files.selections)
        blocks += [papers.table2(studies), papers.differences(studies)]
    if files.methods:
        folder = Path(files.methods[0]).parent
        gains = read_frame(folder / "gains.csv")
        times = read_frame(folder / "cpu.csv")
        blocks += across.of_methods(Overview.read_methods(folder), gains, times)
    if files.designs:
        blocks += across.of_designs(Overview.read_designs(Path(files.designs[0]).parent))
    if files.races:
        blocks += [across.of_races(list(map(read_json, files.races)))]
    write_text(snakemake.output.tables, markdown(blocks))
