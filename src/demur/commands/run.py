"""`demur run`: from a table or a config to results, by way of the workflow."""

from argparse import Namespace
from pathlib import Path

from demur.commands.launch import HOME, launch
from demur.commands.study_file import config_for, study_flags, write_config
from demur.commands.summary import summarise
from demur.errors import InputError
from demur.preflight import check_config, load_config, read_config

CHECK_FAILED = 3


def main(options: Namespace) -> int:
    folder = Path(options.dir)
    config_file = _config_file(options)
    given = read_config(config_file) if config_file else config_for(options)
    config = load_config(given, folder, [config_file.parent, Path()] if config_file else [])
    check_config(config, folder)
    config_file = config_file or write_config(given, folder)
    if status := launch(config_file, folder, options.cores, options.snakemake):
        return status
    return 0 if summarise(config, folder) else CHECK_FAILED


def _config_file(options: Namespace) -> Path | None:
    """The config that was named, the bundled one, or None where tables were given."""
    sources = [Path(source) for source in options.sources] or [HOME / "config.yaml"]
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
