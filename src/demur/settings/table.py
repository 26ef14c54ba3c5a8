"""Where a study's table is, and how to read it."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from demur.settings.base import Section


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str | int) else given


Names = Annotated[list[str], BeforeValidator(_as_list)]


class FileSettings(Section):
    """How a file is laid out. Each is detected unless it is given."""


class TableSettings(FileSettings):
    """A table of past cases."""

    data: Names = []
    """The table's file, or a list of files that are joined by column name."""
    target: str
    """The column to predict."""
    ignore: Names = []
    """Columns that are never used as features and never stored in a model."""
    categorical: Names = []
    """Columns to read as categories, such as digits that are labels."""
    group: str | None = None
    """A column, not a feature, whose rows never straddle a split."""
    time: str | None = None
    """A column, not a feature, along which validation runs forward."""
