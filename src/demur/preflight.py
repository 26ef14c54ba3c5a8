"""Everything that can be found wrong before the first job starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from demur.config import Config, Study, parse_config
from demur.errors import InputError


def load_config(given: Mapping[str, Any], home: Path, read_tables: bool) -> Config:
    """The configuration of a run. `home` is the folder of the workflow and the bundled data."""
    config = parse_config(given)
    if given["studies"] == yaml.safe_load((home / "config.yaml").read_bytes())["studies"]:
        config = config.model_copy(update={"studies": [_at(home, s) for s in config.studies]})
    if read_tables:
        for study in config.studies:
            check_study(study)
    return config


def check_study(study: Study) -> None:
    """Raise an `InputError` for a table or plug-in that its analyses could not work with."""
    from demur.tables.cases import load_cases

    try:
        if not study.synthetic:
            load_cases(study)
    except InputError as error:
        raise InputError(f"Study {study.name!r}: {error}") from None


def _at(home: Path, study: Study) -> Study:
    """A bundled study, which finds its table from any working directory."""
    files = [file if Path(file).exists() else str(home / file) for file in study.data]
    return study.model_copy(update={"data": files})
