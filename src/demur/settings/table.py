"""Where a study's table is, and how to read it."""

import io
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from demur.settings.base import OneOrMore, Section

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " ", "pipe": "|"}


Names = Annotated[list[str], OneOrMore]


class FileSettings(Section):
    """These keys say how a file is laid out. Each is detected unless it is given."""

    sheet: str | None = None
    """The sheet of a workbook, by name or by number from 1."""
    encoding: str | None = None
    """The encoding of a text file, such as `utf-8` or `cp1250`."""
    separator: str | None = None
    """The character between cells, or `comma`, `semicolon`, `tab`, `space` or `pipe`."""
    header: int | None = Field(default=None, ge=0)
    """The line that holds the column names, from 1, or 0 if there is none."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, which settles whether 1,234 is about one or over a thousand."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """The order of day, month and year, which settles dates such as 01/02/03."""

    @property
    def for_cells(self) -> "FileSettings":
        """Those that hold however the cells are laid out in a file."""
        return FileSettings(decimal=self.decimal, date_order=self.date_order)

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, name: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is no text encoding. Try utf-8 or cp1252.") from None
        return name

    @field_validator("separator")
    @classmethod
    def _separator_is_a_character(cls, given: str | None) -> str | None:
        separator = given and SEPARATORS.get(given.lower(), given)
        if separator is not None and (len(separator) != 1 or separator in "\"'\r\n"):
            raise ValueError(f"{given!r} cannot separate cells. Give one character, or 'tab'.")
        return separator


class TableSettings(FileSettings):
    """These keys describe a table of past cases."""

    data: Names = []
    """The table's file, a folder of Parquet files, or a database's URL. A list of them is joined by
    column name."""
    target: str
    """The column to predict, by name or by number from 1."""
    ignore: Names = []
    """Columns that are never used as features and never stored in a model."""
    categorical: Names = []
    """Columns to read as categories, such as digits that are labels."""
    numeric: Names = []
    """Columns to read as numbers."""
    dates: Names = []
    """Columns to read as dates."""
    text: Names = []
    """Columns to read as free text."""
    given: Names = []
    """Someone's answers: one column, one with its confidence, several samples, or probabilities."""
    verdict: bool = False
    """The target says whether the `given` answer was right. The answers may then be any text."""
    group: str | None = None
    """A column, not a feature, whose rows never straddle a split."""
    time: str | None = None
    """A column, not a feature, along which validation runs forward."""
    id: str | None = None
    """A column, not a feature, that names a case."""

    @model_validator(mode="after")
    def _verdicts_are_on_answers(self) -> Self:
        if self.verdict and not self.given:
            raise ValueError("a verdict is about an answer. Name its column as given (--given).")
        return self
