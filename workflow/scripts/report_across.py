from demur._core.files import read_frame, read_json, write_text
from demur.methods.compare.ranking import RankTest
from demur.reports.across.figures import gain_figure, rank_figure
from demur.reports.across.page import across_page, scope_of
from demur.reports.across.tables import across_latex
from demur.reports.style import save_figure
from demur.runner.jobs import job

with job(snakemake):
    given, output = snakemake.input, snakemake.output
    results = read_frame(given.results, text=["study"])
    gains, duels = read_frame(given.gains), read_frame(given.duels)
    ranking, scope = RankTest(**read_json(given.ranks)), scope_of(results)
    save_figure(rank_figure(scope, ranking), output.ranks)
    save_figure(gain_figure(scope, gains), output.gain)
    write_text(output.table, across_latex(results))
    page = across_page(results, ranking, gains, duels, [*output.ranks, *output.gain])
    write_text(output.page, page)
