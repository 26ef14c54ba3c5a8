from pathlib import Path

from demur._core.files import write_text
from demur.certify.stages import load_certification, note_menu, resumed
from demur.race.menu import Menu
from demur.reports.menu import blind_lines, menu_lines
from demur.reports.text import visible
from demur.runner.jobs import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    work = load_certification(given.cases, given.table, params.settings, params.seed)
    if not work.scheme.learns:
        lines = blind_lines(work)
    else:
        work, race, _ = resumed(work, Path(given.finalists), params.race)
        note_menu(work, params.menu)
        lines = menu_lines(work, Menu.of(work.planner(race)))
    write_text(snakemake.output.text, "".join(f"{visible(line)}\n" for line in lines))
