from pathlib import Path

from demur._core.files import write_text
from demur.reports.pages.index_page import index_page
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    page = Path(snakemake.output.page)
    cards = [*files.answers, *files.others]
    write_text(page, index_page(page.parent, cards, files.across, files.papers))
