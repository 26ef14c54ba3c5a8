"""The config of `demur run` and `demur plan`: the one named, or one written for a table."""

import hashlib
from argparse import Namespace
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from demur._core.files import write_text
from demur.commands.options import given_for
from demur.commands.study_tables import PIPED, ForTheWorkflow
from demur.config import RESERVED_NAMES, Config, merged, name_for, own_settings
from demur.errors import InputError
from demur.progress import log
from demur.runner.bundle import BUNDLED_CONFIG
from demur.runner.config_text import split_off_config
from demur.runner.preflight import check_config, read_config, with_files_found
from demur.settings.certify import CertifySettings
from demur.settings.downloads import is_url
from demur.settings.passwords import hand_down
from demur.settings.sources import STANDARD_INPUT, Query, is_database_url, sqlite_file, with_queries
from demur.settings.table import TableSettings


def configs_of(options: Namespace) -> tuple[dict[str, Any] | None, dict[str, Any], Config]:
    """Give the one of the flags, if any; the one with its files found; and that one checked.

    Snakemake's `--config` is applied here and taken from its options, so that it is checked too.
    """
    folder = Path(options.dir)
    file = _config_file(options)
    changes, options.snakemake = split_off_config(options.snakemake)
    tables = ForTheWorkflow(folder)
    written = tables.settings(read_config(file)) if file else config_for(options, tables)
    settings = merged(written, tables.settings(changes))
    hand_down(tables.urls)
    located = with_files_found(settings, folder, [file.parent, Path()] if file else [])
    config = Config.parse(located)
    check_config(config, folder)
    return None if file else own_settings(settings), located, config


def _config_file(options: Namespace) -> Path | None:
    """Give the config that was named, the bundled one, or None where tables were given."""
    sources = [Path(source) for source in options.sources] or [BUNDLED_CONFIG]
    if not any(source.suffix.lower() in (".yaml", ".yml") for source in sources):
        return None
    if len(sources) > 1:
        raise InputError("Give one config, or tables, but not both.")
    if flags := study_flags(options):
        flag = f"--{flags[0].replace('_', '-')}"
        raise InputError(
            f"{flag} goes with a table: demur {options.command} TABLE {flag} …. A config holds its "
            "own settings."
        )
    return sources[0]


def study_flags(options: Namespace) -> list[str]:
    """List the flags that describe a study."""
    own = [
        name
        for name in ("name", "query", "seed", "compare", "select")
        if getattr(options, name) is not None
    ]
    return [*given_for(TableSettings, options), *given_for(CertifySettings, options), *own]


def config_for(options: Namespace, tables: ForTheWorkflow) -> dict[str, Any]:
    """Give the settings of the flags, as they would be written by hand."""
    if options.target is None:
        raise InputError(
            f"Name the column to predict: demur {options.command} TABLE --target COLUMN"
        )
    in_place = Path(options.dir).resolve() == Path.cwd()
    certify = given_for(CertifySettings, options)
    if not in_place and certify.get("encoder") and Path(certify["encoder"]).is_dir():
        certify["encoder"] = str(Path(certify["encoder"]).absolute())
    sources = [PIPED if source == STANDARD_INPUT else source for source in options.sources]
    study = {
        "name": options.name or _name_for(with_queries(sources, options.query)[0]),
        "data": [tables.table(s if in_place else _absolute(s)) for s in options.sources],
        **({} if options.query is None else {"query": options.query}),
        **given_for(TableSettings, options),
        "certify": certify,
        **{analysis: {} for analysis in ("compare", "select") if getattr(options, analysis)},
    }
    config = Config.parse({"seed": options.seed or 0, "studies": [study]})
    said_under_certify: Any = {"studies": {0: {"verdict"}}}
    return config.model_dump(mode="json", exclude_unset=True, exclude=said_under_certify)


def _absolute(source: str) -> str:
    if file := sqlite_file(source):
        return f"sqlite:///{Path(file).absolute()}"
    is_path = not (source == STANDARD_INPUT or is_url(source) or is_database_url(source))
    return str(Path(source).absolute()) if is_path else source


def write_config(settings: dict[str, Any], folder: Path) -> Path:
    """It takes the study's name, with a number where a user wrote or edited a file so named."""
    name = settings["studies"][0]["name"]
    files = (folder / (f"{name}-{n}.yaml" if n > 1 else f"{name}.yaml") for n in count(1))
    file = next(
        file for file in files if not (file.exists() or file.is_symlink()) or _is_unedited(file)
    )
    if file.stem != name:
        log.info("%s.yaml is yours, so this run's config is %s", name, file)
    body = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)
    write_text(file, _heading(body.encode()) + body)
    return file


def _heading(body: bytes) -> str:
    checksum = hashlib.sha256(body).hexdigest()[:12]
    return f"# Written by `demur run` ({checksum}). Once edited, it is never overwritten.\n"


def _is_unedited(file: Path) -> bool:
    heading, newline, body = (file.read_bytes() if file.is_file() else b"").partition(b"\n")
    return heading + newline == _heading(body).encode()


def _name_for(table: str | Query) -> str:
    name = name_for(table)
    return f"{name}_table" if name.casefold() in RESERVED_NAMES else name
