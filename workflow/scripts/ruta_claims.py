from demur._core.files import write_frame
from demur.reports.papers.judgement import claims_table
from demur.reports.papers.ruta import judge
from demur.reports.ruta.study import read_studies
from demur.runner.jobs import job

with job(snakemake):
    studies = read_studies(snakemake.params.studies, snakemake.input.results)
    write_frame(snakemake.output.claims, claims_table(judge(studies)))
