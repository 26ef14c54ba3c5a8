"""Settings of a model in service."""

from glob import glob
from pathlib import Path

from pydantic import Field

from demur.settings.base import Section
from demur.settings.table import Names


class ServiceSettings(Section):
    """The files that come back from service, to audit the model in force and to renew it."""

    decided: Names = Field(min_length=1)
    """The decided files, or patterns such as `decided/*.csv`. Nothing runs until there is one."""
    outcomes: Names = []
    """Files or patterns of outcomes that came later. They are joined by the study's `id`."""
    in_force: str | None = None
    """The model that decides, once you have put a renewed one in force. By default the study's."""
    renew: bool = True
    """Whether to renew the model where that is likely to gain, or after an alarm."""


def matching(patterns: list[str]) -> list[str]:
    """A file's own name is no pattern, and a spreadsheet's lock file is no table."""
    found = (
        [pattern] if Path(pattern).is_file() else sorted(glob(pattern, recursive=True))  # noqa: PTH207
        for pattern in patterns
    )
    files = dict.fromkeys(file for each in found for file in each)
    return [file for file in files if Path(file).is_file() and Path(file).name[:2] != "~$"]
