from pathlib import Path

from demur.files import write_text
from demur.jobs import job
from demur.reports.index_page import index_page

with job(snakemake):
    given, page = snakemake.input, Path(snakemake.output.page)
    cards = [*given.answers, *given.others]
    write_text(page, index_page(cards, given.papers, page.parent, bool(given.across)))
