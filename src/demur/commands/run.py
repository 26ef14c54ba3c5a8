"""`demur run`: from a table or a config to results, by way of the workflow."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import pyarrow as pa

from demur.commands.options import CHECK_FAILED
from demur.commands.outputs import check_holds_no_work
from demur.commands.study_file import configs_of, write_config
from demur.commands.summary import summarise
from demur.config import Config
from demur.progress import log
from demur.runner.launch import ask, launch, only_asks
from demur.runner.lock import running_in
from demur.settings.sources import Query
from demur.tables.io.later_files import settings_for


def main(options: Namespace) -> int:
    folder = Path(options.dir)
    from_flags, located, config = configs_of(options)
    if only_asks(options.snakemake):
        with running_in(folder) if "--delete-all-output" in options.snakemake else nullcontext():
            return ask(located, folder, options.cores, options.snakemake)
    for study in config.studies:
        for name, table in study.scored.items():
            scored = folder / "results" / study.name / "scored" / f"{name}.csv"
            path = folder / (table.snapshot if isinstance(table, Query) else table)
            if path.exists():
                check_holds_no_work(scored, study.target, path, settings_for(path, study, ()))
    pa.default_memory_pool().release_unused()  # the jobs need the room that the tables took
    with running_in(folder):
        if from_flags:
            write_config(from_flags, folder)
        earlier_reports = _reports(config, folder)
        status = launch(located, folder, options.cores, options.snakemake)
        if status:
            for report, _ in sorted(_reports(config, folder) - earlier_reports):
                log.info("%s is finished all the same: %s", report.parent.name, report)
            return status
        return 0 if summarise(config, folder) else CHECK_FAILED


def _reports(config: Config, folder: Path) -> set[tuple[Path, int]]:
    """List the studies' pages, each with the time at which it was written."""
    pages = (folder / "results" / study.name / "report.html" for study in config.studies)
    return {(page, page.stat().st_mtime_ns) for page in pages if page.exists()}
