"""Outcomes that came back in files of their own, and the columns by which service files join."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from demur._core.arrays import Bools, Floats, Hashes, Ints
from demur._core.files import PathLike
from demur._core.hash_sets import find_sorted
from demur.errors import InputError
from demur.settings.table import FileSettings
from demur.tables.io.later_files import settings_for
from demur.tables.io.raw import RawTable
from demur.tables.io.reading import iter_cells, with_notices_logged
from demur.tables.parsing.classes import match_classes
from demur.tables.parsing.columns import Column
from demur.tables.parsing.conventions import (
    conventions_of,
)
from demur.tables.parsing.spelling import MISSING, UNKNOWN, find_column, fold
from demur.tables.records import name_hashes

Source: TypeAlias = PathLike | pd.DataFrame
CHECKED_AT = "checked_at"
_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Outcomes:
    """Each case's last outcome, in ten bytes a case."""

    ids: Hashes
    """Sorted."""
    truth: np.ndarray
    is_used: Bools
    repeated: int
    corrected: int
    nameless: int

    @classmethod
    def read(
        cls, sources: Sequence[Source], id: str, target: str, reader: "Reader", study: FileSettings
    ) -> "Outcomes":
        """The last is the latest by `checked_at`, and among equals the one that is read last."""
        ids = [np.empty(0, np.uint64)]
        truths = [np.empty(0, np.int16)]
        times = [np.empty(0)]
        for file, chunk in reader.chunks(sources, [id, target], study):
            cells = chunk.cells
            with naming(sources[file]):
                if (column := column_named(cells, target, "outcome")) is None:
                    column = cells[find_column(target, cells, "the outcomes")]
                truth = reader.truth(column)
                given = truth != MISSING
                ids.append(name_hashes(cells[find_column(id, cells, "the outcomes' id")])[given])
                truths.append(truth[given].astype(np.int16))
                times.append(reader.times(chunk, column_named(cells, CHECKED_AT))[0][given])
        names = np.concatenate(ids)
        truth = np.concatenate(truths)
        del ids
        order = np.lexsort([np.concatenate(times), names])[(nameless := int((names == 0).sum())) :]
        names = names[order]
        truth = truth[order]
        is_again = names[1:] == names[:-1]
        differs = truth[1:] != truth[:-1]
        last = np.append(~is_again, True)[: len(names)]
        repeated, corrected = (int((is_again & own).sum()) for own in (~differs, differs))
        unused = np.zeros(last.sum(), bool)
        return cls(names[last], truth[last], unused, repeated, corrected, nameless)

    def of(self, ids: Hashes) -> Ints:
        places, found = find_sorted(self.ids, ids)
        self.is_used[places[found]] = True
        truth = np.full(len(ids), MISSING)
        truth[found] = self.truth[places[found]]
        return truth

    @property
    def unmatched(self) -> int:
        return int((~self.is_used).sum()) + self.nameless


class Reader:
    """Cells, classes and times from files or frames."""

    def __init__(self, classes: Sequence[object], settings: FileSettings) -> None:
        self.classes = list(map(str, classes))
        self.settings = settings
        self.unknown: list[str] = []
        """Some outcomes that are of no class."""

    def chunks(
        self, sources: Sequence[Source], expected: Sequence[str], study: FileSettings | None = None
    ) -> Iterator[tuple[int, RawTable]]:
        """Give each chunk with the number of its file. A file is read as the `study`'s table was,
        where that finds the first of the `expected` columns.
        """
        for number, source in enumerate(sources):
            if isinstance(source, pd.DataFrame):
                yield number, RawTable(source)
                continue
            usual = settings_for(source, study, expected[:1]) if study else self.settings
            settings = usual.model_copy(update=self.settings.model_dump(exclude_none=True))
            for chunk in with_notices_logged(iter_cells(source, settings, expected, _ROWS_AT_ONCE)):
                yield number, chunk

    def truth(self, column: pd.Series | None, rows: int = 0) -> Ints:
        if column is None:
            return np.full(rows, MISSING)
        truth = match_classes(column, self.classes)
        found = map(str, column[truth == UNKNOWN].unique()[:6])
        self.unknown = list(dict.fromkeys([*self.unknown, *found]))[:6]
        return truth

    def times(
        self, chunk: RawTable, column: pd.Series | None, may_count: bool = False
    ) -> tuple[Floats, bool]:
        """Give the times, with minus infinity for none, and whether they are dates in seconds from
        1970.

        Where it `may_count`, as week numbers do, plain numbers are not a spreadsheet's days.
        """
        if column is None:
            return np.full(len(chunk), -np.inf), False
        name = str(column.name)
        conventions = conventions_of(chunk.cells, chunk.conventions)
        dates = Column(name, "date", "")
        numbers = Column(name, "number", "")
        read = dates.read(column, self.settings, conventions)
        kind = dates
        as_numbers = numbers.read(column, self.settings, conventions) if may_count else None
        if as_numbers and not as_numbers.unreadable.any():
            read = as_numbers
            kind = numbers
        if (faulty := np.flatnonzero(read.unreadable | read.ambiguous)).size:
            problem = kind.problem(column.iloc[faulty[0]], read.ambiguous[faulty[0]])
            raise InputError(f"The rows cannot be put in order: {problem}.")
        return np.nan_to_num(read.values, nan=-np.inf), kind is dates


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Let an error say which of many files it is about."""
    try:
        yield
    except InputError as error:
        if isinstance(source, pd.DataFrame):
            raise
        raise InputError(f"In {str(source)!r}: {error}") from None


def column_named(cells: pd.DataFrame, *names: str | None) -> pd.Series | None:
    """The first of these that the table has, in any spelling."""
    found = columns_named(cells, filter(None, names)).values()
    return next((column for column in found if column is not None), None)


def columns_named(cells: pd.DataFrame, names: Iterable[str]) -> dict[str, pd.Series | None]:
    """Find each of these in any spelling, or None where the table lacks it."""
    own = {fold(str(name)): name for name in reversed(cells.columns.tolist())}
    return {name: cells[own[fold(name)]] if fold(name) in own else None for name in names}
