"""From a command's flags to settings."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from demur.errors import InputError
from demur.settings.base import Section
from demur.settings.table import FileSettings

CHECK_FAILED = 3


def given_for(section: type[Section], options: Namespace) -> dict[str, Any]:
    """The section's settings that were given as flags."""
    values = {name: getattr(options, name, None) for name in section.model_fields}
    return {name: value for name, value in values.items() if value is not None}


def file_settings(options: Namespace) -> FileSettings:
    return FileSettings.parse(given_for(FileSettings, options))


def refuse_overwriting(output: str | None, *inputs: str) -> None:
    if output and Path(output).resolve() in [Path(file).resolve() for file in inputs]:
        raise InputError(f"The output {output!r} would overwrite an input. Name another file.")
