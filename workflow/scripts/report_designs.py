from pathlib import Path

from demur._core.files import write_text
from demur.reports.across.figures import rank_figure
from demur.reports.across.page import designs_page
from demur.reports.across.tables import Overview
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    output = snakemake.output
    overview = Overview.read_designs(Path(files.results).parent)
    save_figure(rank_figure(overview), output.ranks)
    write_text(output.table, overview.latex("across-designs"))
    write_text(output.page, designs_page(overview, [*files, output.table, *output.ranks]))
