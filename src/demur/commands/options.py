"""A command's flags become settings."""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from demur.errors import InputError
from demur.settings.base import Section, as_list
from demur.settings.sources import STANDARD_INPUT, with_queries
from demur.settings.table import FileSettings

CHECK_FAILED = 3
DATA_MOVED = 4
_TABLES = ("table", "cases", "files", "decided", "outcomes", "past")


def given_for(section: type[Section], options: Namespace) -> dict[str, Any]:
    """The section's settings that were given as flags."""
    values = {name: getattr(options, name, None) for name in section.model_fields}
    return {name: value for name, value in values.items() if value is not None}


def join_queries(options: Namespace, arguments: Sequence[str]) -> None:
    """Replace each database's URL by its `Query`. Several queries go in the order of the URLs."""
    flags = [argument.partition("=")[0] for argument in arguments]
    names = [name for name in _TABLES if getattr(options, name, None)]
    names.sort(key=lambda name: flags.index(f"--{name}") if f"--{name}" in flags else -1)
    tables = [table for name in names for table in as_list(getattr(options, name))]
    if tables.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input holds only one table, so give '-' once.")
    joined = iter(with_queries(tables, options.queries))
    for name in names:
        given = getattr(options, name)
        setattr(
            options,
            name,
            [next(joined) for _ in given] if isinstance(given, list) else next(joined),
        )


def file_settings(options: Namespace) -> FileSettings:
    return FileSettings.parse(given_for(FileSettings, options))
