from pathlib import Path

from demur._core.files import read_frame, write_text
from demur.reports.across.figures import gain_figure, rank_figure
from demur.reports.across.page import methods_page
from demur.reports.across.tables import Overview
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    files = snakemake.input
    output = snakemake.output
    overview = Overview.read_methods(Path(files.results).parent)
    gains = read_frame(files.gains)
    save_figure(rank_figure(overview), output.ranks)
    save_figure(gain_figure(overview, gains), output.gain)
    write_text(output.table, overview.latex("across-methods"))
    beside = [*files, output.table, *output.ranks, *output.gain]
    write_text(output.page, methods_page(overview, gains, read_frame(files.cpu), beside))
