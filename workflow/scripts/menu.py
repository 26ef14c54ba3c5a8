from demur._core.files import read_json, write_text
from demur.certify.attempts import place_of
from demur.certify.jobs import read_request, run_menu
from demur.reports.menu import blind_lines, menu_lines
from demur.reports.text import visible
from demur.runner.jobs import job

with job(snakemake):
    files = dict(snakemake.input.items())
    request = read_request(files, snakemake.params.settings, snakemake.params.seed)
    attempt = place_of(snakemake.params.menu, read_json(snakemake.input.checksums))
    work, menu = run_menu(request, files, attempt)
    lines = menu_lines(work, menu) if menu else blind_lines(work)
    write_text(snakemake.output.text, "".join(f"{visible(line)}\n" for line in lines))
