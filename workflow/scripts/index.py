from pathlib import Path

from demur.files import write_text
from demur.jobs import job
from demur.reports.index_page import index_page

with job(snakemake):
    given, page = snakemake.input, Path(snakemake.output.page)
    write_text(page, index_page([*given.answers, *given.others], given.papers, page.parent))
