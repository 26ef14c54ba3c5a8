from demur._core.files import write_frame
from demur.reports.papers.judgement import claims_table
from demur.reports.papers.smirnov import Compared, judge
from demur.runner.jobs import job

with job(snakemake):
    studies = [
        Compared.read(title, snakemake.input[f"study_{place}"])
        for place, title in enumerate(snakemake.params.titles)
    ]
    write_frame(snakemake.output.claims, claims_table(judge(studies)))
