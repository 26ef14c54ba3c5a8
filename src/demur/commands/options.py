"""A command's flags become settings."""

from argparse import Namespace
from typing import Any

from demur.settings.base import Section
from demur.settings.table import FileSettings

CHECK_FAILED = 3
DATA_MOVED = 4


def given_for(section: type[Section], options: Namespace) -> dict[str, Any]:
    """The section's settings that were given as flags."""
    values = {name: getattr(options, name, None) for name in section.model_fields}
    return {name: value for name, value in values.items() if value is not None}


def file_settings(options: Namespace) -> FileSettings:
    return FileSettings.parse(given_for(FileSettings, options))
