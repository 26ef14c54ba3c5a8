"""`demur run`: from a table or a config to results, by way of the workflow."""

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import pyarrow as pa

from demur.commands.options import CHECK_FAILED
from demur.commands.study_file import config_for, study_flags, write_config
from demur.commands.summary import summarise
from demur.config import Config
from demur.errors import InputError
from demur.progress import log
from demur.runner.bundle import BUNDLED_CONFIG
from demur.runner.launch import ask, launch, only_asks
from demur.runner.lock import running_in
from demur.runner.preflight import check_config, read_config, with_files_found


def main(options: Namespace) -> int:
    folder = Path(options.dir)
    config_file = _config_file(options)
    given = read_config(config_file) if config_file else config_for(options)
    located = with_files_found(given, folder, [config_file.parent, Path()] if config_file else [])
    config = Config.parse(located)
    check_config(config, folder)
    if only_asks(options.snakemake):
        with running_in(folder) if "--delete-all-output" in options.snakemake else nullcontext():
            return ask(located, folder, options.cores, options.snakemake)
    pa.default_memory_pool().release_unused()  # the jobs need the room that the tables took
    with running_in(folder):
        if config_file is None:
            write_config(given, folder)
        earlier_reports = _reports(config, folder)
        status = launch(located, folder, options.cores, options.snakemake)
        if status:
            for report, _ in sorted(_reports(config, folder) - earlier_reports):
                log.info("%s is finished all the same: %s", report.parent.name, report)
            return status
        return 0 if summarise(config, folder) else CHECK_FAILED


def _reports(config: Config, folder: Path) -> set[tuple[Path, int]]:
    """The studies' pages, each with the time at which it was written."""
    pages = (folder / "results" / study.name / "report.html" for study in config.studies)
    return {(page, page.stat().st_mtime_ns) for page in pages if page.exists()}


def _config_file(options: Namespace) -> Path | None:
    """The config that was named, the bundled one, or None where tables were given."""
    sources = [Path(source) for source in options.sources] or [BUNDLED_CONFIG]
    if not any(source.suffix.lower() in (".yaml", ".yml") for source in sources):
        return None
    if len(sources) > 1:
        raise InputError("Give one config, or tables, but not both.")
    if flags := study_flags(options):
        flag = f"--{flags[0].replace('_', '-')}"
        raise InputError(
            f"{flag} goes with a table: demur run TABLE {flag} …. A config holds its own settings."
        )
    return sources[0]
