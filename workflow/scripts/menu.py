from demur._core.files import write_text
from demur.certify.jobs import read_request, run_menu
from demur.reports.menu import blind_lines, menu_lines
from demur.reports.text import visible
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    work, menu = run_menu(request, files, snakemake.params.menu)
    lines = menu_lines(work, menu) if menu else blind_lines(work)
    write_text(snakemake.output.text, "".join(f"{visible(line)}\n" for line in lines))
