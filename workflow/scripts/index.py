from pathlib import Path

from demur._core.files import write_text
from demur.reports.pages.index_page import index_page
from demur.runner.jobs import job

with job(snakemake):
    given, page = snakemake.input, Path(snakemake.output.page)
    cards = [*given.answers, *given.others]
    write_text(page, index_page(cards, given.papers, page.parent, bool(given.across)))
