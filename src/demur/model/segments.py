"""Segments are the values of a column, within each of which a promise holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from demur._core.arrays import Ints
from demur._core.serialization import stored
from demur.errors import InputError
from demur.tables.dataset import Dataset
from demur.tables.frames import Layout
from demur.tables.parsing.case import Rows, columns_at
from demur.tables.parsing.labels import Levels, Spelling
from demur.tables.parsing.spelling import MISSING, Distinct, find_column
from demur.tables.privacy import FEWEST_ROWS

MOST_SEGMENTS = 100
OTHER = -1
EMPTY = "(empty)"


@stored("segments")
@dataclass(frozen=True)
class Segments:
    column: str
    names: tuple[str, ...]

    @classmethod
    def of(cls, cases: Dataset, asked: str) -> "Segments":
        """A value that only a row or two had is no segment: its cases always go to a person."""
        column = find_column(asked, cases.roles, "segment")
        if (role := cases.roles[column]) != "feature":
            raise InputError(f"{column!r} is the segment, so it cannot also be {role!r}.")
        distinct = Distinct.of(cases.cells[column])
        names = tuple(Spelling.of(distinct).labels(distinct))
        if len(names) > MOST_SEGMENTS:
            raise InputError(
                f"The segment column {column!r} has {len(names):,} values, and each would need "
                f"evidence of its own. Group them into at most {MOST_SEGMENTS}."
            )
        every = cls(column, (*names, EMPTY))
        codes = every.codes(cases.cells)
        counts = np.bincount(codes[codes != OTHER], minlength=len(every.names))
        if not (kept := [every.names[code] for code in np.flatnonzero(counts >= FEWEST_ROWS)]):
            raise InputError(f"No value of the segment column {column!r} recurs.")
        return cls(column, tuple(kept))

    def codes(self, cells: Rows) -> Ints:
        (position,) = self._layout.positions(cells)
        if position < 0:
            raise InputError(f"The table lacks the segment column {self.column!r}.")
        (column,) = columns_at(cells, [position])
        distinct = Distinct.of(column)
        codes = self._levels.codes(column, distinct)
        empty = self.names.index(EMPTY) if EMPTY in self.names else OTHER
        return np.where(codes == MISSING, empty, np.maximum(codes, OTHER))[distinct.codes]

    @cached_property
    def _layout(self) -> Layout:
        return Layout((self.column,), 1)

    @cached_property
    def _levels(self) -> Levels:
        return Levels(self.names)
