from demur._core.files import read_frame, write_frame, write_text
from demur.reports.smirnov.table import table1_frame, table1_latex
from demur.runner.jobs import job

with job(snakemake):
    summaries = map(read_frame, snakemake.input.summaries)
    by_title = dict(zip(snakemake.params.titles, summaries, strict=True))
    write_frame(snakemake.output.csv, table1_frame(by_title))
    write_text(snakemake.output.tex, table1_latex(by_title))
