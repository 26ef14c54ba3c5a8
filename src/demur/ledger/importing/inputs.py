"""An import reads its files or frames, and says where in them a fault lies."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from demur._core.arrays import Floats
from demur.errors import InputError
from demur.ledger.ids import DECISION_ID, DECISION_ID_FORM, case_ids
from demur.settings.sources import Source, is_from_a_query, shown
from demur.settings.table import FileSettings
from demur.tables.io.later_files import settings_for
from demur.tables.io.places import lasting_name, path_of
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells, with_notices_logged
from demur.tables.io.writing import PREFIX
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import conventions_of
from demur.tables.parsing.settling import settled_by
from demur.tables.parsing.spelling import arrow_text, fold, matches, spelled

Table: TypeAlias = Source | pd.DataFrame
_ROUNDED_ID = r"^\s*\d([.,]\d+)?[eE]\+\d+\s*$"
_MOST_LINES = 5


@dataclass(frozen=True)
class ImportOptions:
    id: str | None = None
    """This is the column that names a case."""
    time: str | None = None
    """This column orders the rows that have no `decided_at`."""
    observed: bool = False
    new_classes: Sequence[str] = ()
    skip_unmatched: bool = False
    given_by: str | None = None
    settings: FileSettings = field(default_factory=FileSettings)


@dataclass(frozen=True)
class InputTable:
    table: Table
    name: str

    @classmethod
    def each_of(cls, tables: Sequence[Table]) -> list["InputTable"]:
        """A file that is named twice is read once."""
        named = {
            f"table {number}" if isinstance(t, pd.DataFrame) else lasting_name(t): t
            for number, t in enumerate(tables, 1)
        }
        return [cls(table, name) for name, table in named.items()]

    @property
    def file(self) -> str | None:
        return None if isinstance(self.table, pd.DataFrame) else self.name

    @property
    def has_order(self) -> bool:
        """Tell whether the rows may stand as they arrived, as those of a database do not."""
        if isinstance(self.table, pd.DataFrame):
            return True
        return not (is_from_a_query(self.table) or path_of(self.table).is_dir())

    @cached_property
    def token(self) -> str:
        """This is the same whenever one file is read, and never the same for two frames."""
        return self.file or secrets.token_hex()

    def head(self, settings: FileSettings, expected: Sequence[str]) -> pd.DataFrame:
        if isinstance(self.table, pd.DataFrame):
            return self.table.rename(columns=str)
        return next(iter_cells(self.table, settings, expected, rows_per_chunk=1000)).cells

    def chunks(
        self, settings: FileSettings, expected: Sequence[str], study: FileSettings | None = None
    ) -> Iterator[RawTable]:
        """Index the cells by their lines. A file is read as the `study`'s table was, where that
        finds the first of the `expected` columns.
        """
        if isinstance(self.table, pd.DataFrame):
            yield RawTable(self.table.rename(columns=str).reset_index(drop=True))
            return
        usual = settings_for(self.table, study, expected[:1]) if study else settings
        settings = usual.model_copy(update=settings.model_dump(exclude_none=True))
        chunks = iter_cells(self.table, settings, expected, is_ordered=True)
        for chunk in with_notices_logged(chunks):
            yield chunk.with_cells(chunk.cells.set_axis(chunk.cells.index + chunk.first_line))

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Let an error say which of many files it is about."""
        try:
            yield
        except InputError as error:
            if isinstance(self.table, pd.DataFrame) or shown(self.table) in str(error):
                raise
            raise InputError(f"In {shown(self.table)}: {error}") from None

    def refuse(self, faulty: pd.Series, cause: str, remedy: str) -> None:
        """Raise an error if there are any `faulty` cells, which are indexed by their lines."""
        if faulty.empty:
            return
        unit = "line" if self.file and self.has_order else "row"
        first = faulty.iloc[:_MOST_LINES].items()
        places = ", ".join(f"{unit} {line} ({spelled(cell)[:40]!r})" for line, cell in first)
        more = f" and {len(faulty) - _MOST_LINES:,} more" if len(faulty) > _MOST_LINES else ""
        raise InputError(f"{cause}: {places}{more}. {remedy} Nothing was taken in.")

    def case_ids(self, column: pd.Series) -> np.ndarray:
        self.refuse(
            column[matches(arrow_text(column), _ROUNDED_ID)],
            f"A spreadsheet has rounded the ids in {column.name!r}, so they name no case",
            "Use the file from before it was saved, or match by decision_id.",
        )
        return case_ids(column)

    def times(
        self, chunk: RawTable, column: pd.Series, settings: FileSettings, may_count: bool = False
    ) -> tuple[Floats, bool]:
        """Give the times, with NaN for none, and whether they are dates in seconds from 1970.

        Where it `may_count`, as week numbers do, plain numbers are not a spreadsheet's days.
        """
        conventions = conventions_of(chunk.cells, chunk.conventions)
        number, date = (Column(str(column.name), kind, "") for kind in ("number", "date"))
        if may_count:
            numbers = number.read(column, settings, settled_by(number, column, conventions))
            if not (numbers.unreadable | numbers.ambiguous).any():
                return numbers.values, False
        dates = date.read(column, settings, settled_by(date, column, conventions))
        cause = f"The rows cannot be put in order by {column.name!r}"
        self.refuse(column[dates.unreadable], cause, "Write days such as 2026-01-31.")
        remedy = "The day or the month may come first: set date_order (--date-order) to dmy or mdy."
        self.refuse(column[dates.ambiguous], cause, remedy)
        return dates.values, True


def as_moments(seconds: Floats) -> np.ndarray:
    return pd.to_datetime(np.round(seconds * 1e6), unit="us").to_numpy("datetime64[us]")


def decision_id_column(cells: pd.DataFrame) -> pd.Series | None:
    """Give the last one that Demur wrote. A table may have a `decision_id` of its own."""
    for name in reversed(cells.columns):
        if fold(name).replace(" ", "_").replace(PREFIX, "") == DECISION_ID:
            ids = (
                pd.Series(arrow_text(cells[name]), cells.index, "str", name).str.strip().str.lower()
            )
            if ids.empty or ids.str.match(DECISION_ID_FORM).any():
                return ids
    return None
